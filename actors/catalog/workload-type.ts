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
import type { Outside } from './outside.ts';
import { type ProbeInput, probeMachine } from './probe-machine.ts';
import { probeTargets } from './probe-targets.ts';
import { problemCondition } from './problem-condition.ts';

type ProbeSource = Pick<ProbeInput, 'probe' | 'last'>;

const nodeNameOf = ({ spec }: Workload): string | undefined => spec?.nodeName;
const namesOf = ({ spec, status }: Workload) => namesToFollow([spec ?? {}], status?.resolved);

/** Keyed by all their settings, so that a changed check starts anew, from its last verdict. */
function probesOf(workload: Workload, guard: AddressGuard): Record<string, ProbeSource> {
  const { destinations } = destinationsOf(workload.spec ?? {}, workload.status?.resolved, guard);
  return Object.fromEntries(
    probeTargets(workload, destinations).map((probe) => [
      JSON.stringify(probe),
      { probe, last: workload.status?.checks?.find(({ target }) => target === probe.target) },
    ]),
  );
}

/** Resolves and probes each Workload. What it learns is kept in the status, where it outlasts the process. */
export function workloadType({ guard, dialer, slots, lookup }: Outside): ActorType {
  return defineActor({
    name: 'catalog-workload',
    group: 'catalog',
    optional: true,
    subject: workloadKind,
    inputs: ({ external, named, referring }) => ({
      guard,
      reports: referring(healthStatusKind, { target: targetOf('Workload') }),
      node: named(catalogNodeKind, nodeNameOf),
      nodeReports: referring(healthStatusKind, { target: targetOf('CatalogNode'), name: nodeNameOf }),
      dns: external({
        sources: namesOf,
        start: (last, emit: (next: Resolution) => void, clock) => followName(lookup, last, emit, clock),
      }),
      probes: external({
        using: guard,
        sources: probesOf,
        start(source, emit: (result: CheckResult) => void, clock) {
          const phase = createHash('sha256').update(source.probe.target).digest().readUInt16BE() / 2 ** 16;
          const input: ProbeInput = { ...source, phase, dialer, slots, clock, emit };
          // The probe goes on from this verdict and tells only of changes, so the status must say what it believes.
          if (source.last) emit(source.last);
          const probe = createActor(probeMachine, { input, clock }).start();
          return () => probe.stop();
        },
      }),
    }),
    owns: { status: status(workloadKind) },
    desired({ subject, inputs }) {
      const resolved = latestResolutions(namesOf(subject), inputs.dns);
      const { destinations, problems } = destinationsOf(subject.spec ?? {}, resolved ?? [], inputs.guard);
      const sources = Object.entries(probesOf(subject, inputs.guard));
      const checks = sources.flatMap(([key, { last }]) => inputs.probes.get(key) ?? last ?? []);
      const reports = { own: inputs.reports, nodeExists: inputs.node !== undefined, ofNode: inputs.nodeReports };
      const verdict = workloadHealth(subject, reports, destinations, checks);
      return {
        status: {
          health: verdict.health,
          resolved,
          checks: checks.length > 0 ? checks : null,
          conditions: [healthyCondition(verdict), problemCondition('AddressesAccepted', 'Accepted', problems)],
        },
      };
    },
  });
}
