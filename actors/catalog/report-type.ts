import { type ActorType, type DesiredCondition, defineActor, status } from 'kube-troupe';
import { createMachine } from 'xstate';
import { region } from '../service/region.ts';
import { hasExpired, reportingOf, targetOf } from './health.ts';
import { catalogNodeKind, type HealthStatus, healthStatusKind, workloadKind } from './kinds.ts';
import { metrics } from './metrics.ts';
import type { Outside } from './outside.ts';

/** The longest that a new leader waits for a reporter, so that restarts cannot keep a long `ttlSeconds` from ending. */
const GRACE_MS = 300_000;

const states = createMachine({
  id: 'report',
  type: 'parallel',
  states: {
    reporter: region({
      reporting: ['reported', 'It has no ttlSeconds, or its spec has changed within them.'],
      silent: ['expired', 'Its spec has not changed for ttlSeconds, so it counts as Critical.'],
    }),
    target: region({
      found: ['targetFound', 'Its Workload or CatalogNode exists.'],
      missing: ['targetMissing', 'Its target does not exist, so it has no effect.'],
    }),
  },
});

/** Says in a HealthStatus' status that it has expired, or has no target. One that needs neither is never written. */
export function reportType({ veto }: Outside): ActorType {
  return defineActor({
    name: 'catalog-report',
    group: 'catalog',
    optional: true,
    veto,
    subject: healthStatusKind,
    metrics: [metrics.reports],
    inputs: ({ named }) => ({
      workload: named(workloadKind, targetOf('Workload')),
      node: named(catalogNodeKind, targetOf('CatalogNode')),
    }),
    owns: { status: status(healthStatusKind) },
    states,
    context: (): { ledSince?: number } => ({}),
    desired({ namespace, name, subject, inputs, owned, context, mayWrite, now, send, measure, requeueAfter }) {
      const report =
        owned.status.find(({ metadata }) => metadata.generation === subject.metadata.generation) ?? subject;
      const { ttlSeconds, targetRef } = subject.spec ?? {};
      const reportedAt = lastReportOf(report, now);
      const ttlMs = ttlSeconds ? ttlSeconds * 1000 : Infinity;
      // Before that, the API server may have taken no reports, and the stored time is by another leader's clock.
      context.ledSince = mayWrite ? Math.min(context.ledSince ?? now, now) : undefined;
      const graceEndsAt = (context.ledSince ?? -Infinity) + Math.min(ttlMs, GRACE_MS);
      const leftMs = Math.max(reportedAt + ttlMs, graceEndsAt) - now;
      const [found, expired] = [Boolean(inputs.workload ?? inputs.node), hasExpired(report) || leftMs <= 0];
      if (ttlSeconds && !expired) requeueAfter(leftMs);
      send(expired ? 'expired' : 'reported');
      send(found ? 'targetFound' : 'targetMissing');
      const reason = found ? 'Expired' : 'TargetNotFound';
      measure(metrics.reports, Number(expired || !found), { health_status: `${namespace}/${name}`, reason });

      const conditions: DesiredCondition[] = [];
      const isUnmet = (type: string): boolean =>
        report.status?.conditions?.some((each) => each.type === type && each.status !== 'True') ?? false;
      if (!found || isUnmet('TargetFound')) {
        const message = found ? '' : `there is no ${targetRef?.kind} ${targetRef?.name} in its namespace`;
        conditions.push({ type: 'TargetFound', status: found, reason: found ? 'Found' : reason, message });
      }
      if (ttlSeconds || isUnmet('Reporting')) {
        const message = expired ? `its spec has not changed for ${ttlSeconds} s` : '';
        conditions.push({ type: 'Reporting', status: !expired, reason: expired ? 'Expired' : 'Current', message });
      }
      const lastReportTime = ttlSeconds ? new Date(reportedAt).toISOString() : null;
      return { status: { lastReportTime, ...(conditions.length > 0 && { conditions }) } };
    },
  });
}

/** When troupe first saw this generation. The reporter's clock plays no part, and a time in the future is not believed. */
function lastReportOf(report: HealthStatus, now: number): number {
  const stored = reportingOf(report) ? Date.parse(report.status?.lastReportTime ?? '') : Number.NaN;
  return stored <= now ? stored : now;
}
