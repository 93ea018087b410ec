import { type ActorType, defineActor, status } from 'kube-troupe';
import { destinationsOf } from './destinations.ts';
import { followName, latestResolutions, namesToFollow } from './follow-name.ts';
import { type Resolution, type ServiceEndpoints, serviceEndpointsKind } from './kinds.ts';
import { measureAddresses, metrics } from './metrics.ts';
import type { Outside } from './outside.ts';
import { addressesCondition } from './problem-condition.ts';

/** On the ServiceEndpoints that we write. */
export const MANAGED_LABEL = 'catalog.kube-troupe.dev/managed';

export function isHandWritten({ metadata }: ServiceEndpoints): boolean {
  return metadata.labels[MANAGED_LABEL] !== 'true';
}

const namesOf = ({ spec, status }: ServiceEndpoints) => namesToFollow(spec?.endpoints ?? [], status?.resolved);

/** Resolves the DNS names in hand-written ServiceEndpoints, and says which addresses are refused. */
export function handWrittenType({ guard, veto, lookup }: Outside): ActorType {
  return defineActor({
    name: 'catalog-endpoints',
    group: 'catalog',
    optional: true,
    veto,
    subject: serviceEndpointsKind,
    filter: isHandWritten,
    metrics: [metrics.refused, metrics.stale],
    inputs: (kit) => ({
      guard: guard(kit),
      dns: kit.external({
        sources: namesOf,
        start: (last, emit: (next: Resolution) => void, clock) => followName(lookup, last, emit, clock),
      }),
    }),
    owns: { status: status(serviceEndpointsKind) },
    desired(scope) {
      const { subject, inputs, mayWrite } = scope;
      const guard = inputs.guard(subject, mayWrite);
      const resolved = latestResolutions(namesOf(subject), inputs.dns);
      const endpoints = subject.spec?.endpoints ?? [];
      const problems = endpoints.flatMap((endpoint) => destinationsOf(endpoint, resolved ?? [], guard).problems);
      measureAddresses(scope, 'ServiceEndpoints', problems, resolved);
      return { status: { resolved, conditions: [addressesCondition(problems)] } };
    },
  });
}
