import { createHash } from 'node:crypto';
import { type ActorType, defineActor, status } from 'kube-troupe';
import { createActor } from 'xstate';
import type { AddressGuard } from './address-guard.ts';
import { destinationsOf } from './destinations.ts';
import { followName, latestResolutions, namesToFollow } from './follow-name.ts';
import { healthyCondition, targetOf, workloadHealth } from './health.ts';
import {
  type CheckResult,
  catalogNodeKind,
  healthStatusKind,
  type Resolution,
  type Workload,
  workloadKind,
} from './kinds.ts';
import { lastResults } from './last-results.ts';
import { measureAddresses, metrics } from './metrics.ts';
import type { Outside } from './outside.ts';
import { type ProbeInput, probeMachine } from './probe-machine.ts';
import { type ProbeTarget, probeTargets } from './probe-targets.ts';
import { addressesCondition } from './problem-condition.ts';
import { tellWorkloadStates, workloadMachine } from './workload-states.ts';

type ProbeSource = Pick<ProbeInput, 'probe' | 'last'> & { readonly resumes: boolean };

const nodeNameOf = ({ spec }: Workload): string | undefined => spec?.nodeName;
const namesOf = ({ spec, status }: Workload) => namesToFollow([spec ?? {}], status?.resolved);

/** Keyed by target and a digest of all their settings, so that a changed check starts anew, from its last verdict. */
function probesOf(workload: Workload, guard: AddressGuard): Record<string, ProbeSource> {
  const { destinations } = destinationsOf(workload.spec ?? {}, workload.status?.resolved, guard);
  const probes = probeTargets(workload, destinations);
  const results = lastResults(workload, destinations, probes);
  return Object.fromEntries(
    probes.map((probe) => {
      const resumes = workload.status?.checks?.some(({ target }) => target === probe.target) ?? false;
      const digest = createHash('sha256').update(JSON.stringify(probe)).digest('hex').slice(0, 8);
      return [`${probe.target} #${digest}`, { probe, last: results.get(probe.target), resumes }];
    }),
  );
}

/** Where in its period a probe resumes, so that a restart is no burst. */
function phaseMs({ target, periodMs }: ProbeTarget): number {
  return (createHash('sha256').update(target).digest().readUInt16BE() / 2 ** 16) * periodMs;
}

/** Resolves and probes each Workload. What it learns is kept in the status, where it outlasts the process. */
export function workloadType({ guard, veto, dialer, slots, lookup }: Outside): ActorType {
  return defineActor({
    name: 'catalog-workload',
    group: 'catalog',
    optional: true,
    veto,
    subject: workloadKind,
    metrics: [metrics.unhealthy, metrics.refused, metrics.stale],
    inputs: (kit) => ({
      guard: guard(kit),
      reports: kit.referring(healthStatusKind, { target: targetOf('Workload') }),
      node: kit.named(catalogNodeKind, nodeNameOf),
      nodeReports: kit.referring(healthStatusKind, { target: targetOf('CatalogNode'), name: nodeNameOf }),
      dns: kit.external({
        sources: namesOf,
        start: (last, emit: (next: Resolution) => void, clock) => followName(lookup, last, emit, clock),
      }),
      probes: kit.external({
        using: guard(kit),
        sources: (workload, guardFor) => probesOf(workload, guardFor(workload, true)),
        start({ resumes, ...source }, emit: (result: CheckResult) => void, clock) {
          const delayMs = resumes ? phaseMs(source.probe) : source.probe.initialDelayMs;
          const input: ProbeInput = { ...source, delayMs, dialer, slots, clock, emit };
          // The probe goes on from this verdict and tells only of changes, so the status must say what it believes.
          if (source.last) emit(source.last);
          const probe = createActor(probeMachine, { input, clock }).start();
          return () => probe.stop();
        },
      }),
    }),
    owns: { status: status(workloadKind) },
    states: workloadMachine,
    desired(scope) {
      const { namespace, name, subject, inputs, mayWrite, send } = scope;
      const guard = inputs.guard(subject, mayWrite);
      const resolved = latestResolutions(namesOf(subject), inputs.dns);
      const found = destinationsOf(subject.spec ?? {}, resolved ?? [], guard);
      const sources = Object.entries(probesOf(subject, guard));
      const checks = sources.flatMap(([key, { last }]) => inputs.probes.get(key) ?? last ?? []);
      const reports = { own: inputs.reports, nodeExists: inputs.node !== undefined, ofNode: inputs.nodeReports };
      const verdict = workloadHealth(subject, reports, found, checks);
      tellWorkloadStates({ send }, verdict.health, sources.length, checks);
      const labels = { workload: `${namespace}/${name}`, health: verdict.health };
      scope.measure(metrics.unhealthy, Number(verdict.health !== 'Passing'), labels);
      measureAddresses(scope, 'Workload', found.problems, resolved);
      return {
        status: {
          health: verdict.health,
          resolved,
          checks: checks.length > 0 ? checks : null,
          conditions: [healthyCondition(verdict), addressesCondition(found.problems)],
        },
      };
    },
  });
}
