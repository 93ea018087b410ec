import { type ActorScope, type Input, type InputKit, serviceKind, type View } from 'kube-troupe';
import { destinationsOf } from './destinations.ts';
import type { GuardFor } from './guard-input.ts';
import { isHandWritten } from './hand-written.ts';
import { isReady, targetOf, workloadHealth } from './health.ts';
import {
  API_VERSION,
  type CatalogService,
  catalogNodeKind,
  healthStatusKind,
  type ServiceEndpoints,
  serviceEndpointsKind,
  type Workload,
  workloadKind,
} from './kinds.ts';
import type { MemberFacts } from './member.ts';
import { tierOf, tiersOf } from './tiers.ts';

// oxlint-disable-next-line typescript/explicit-module-boundary-types -- the inferred type is the declaration
export function serviceInputs(kit: InputKit<CatalogService>, guard: Input<View, GuardFor>) {
  const { prefixed, referringToEach, referenced, named } = kit;
  const from = prefixed(workloadKind, (service: CatalogService) => ({
    names: tiersOf(service).flatMap(({ names = [] }) => names),
    prefixes: tiersOf(service).flatMap(({ prefixes = [] }) => prefixes),
  }));
  const nodeName = ({ spec }: Workload): string | undefined => spec?.nodeName;
  return {
    guard,
    workloads: from,
    reports: referringToEach(healthStatusKind, { from, target: targetOf('Workload') }),
    nodes: referenced(catalogNodeKind, { from, name: nodeName, reads: () => true }),
    nodeReports: referringToEach(healthStatusKind, { from, target: targetOf('CatalogNode'), name: nodeName }),
    service: named(serviceKind, ({ metadata }: CatalogService) => metadata.name),
    // As an input, so that frequent edits by hand are news, and not paced like the undoing of a repair.
    byHand: named(serviceEndpointsKind, (service: CatalogService) =>
      isManaged(service) ? undefined : service.metadata.name,
    ),
  };
}

export type Values = ActorScope<CatalogService, ReturnType<typeof serviceInputs>>['inputs'];

/** It chooses Workloads. Otherwise its ServiceEndpoints is written by hand. */
export function isManaged(service: CatalogService): boolean {
  return tiersOf(service).length > 0;
}

/** It chooses Workloads, and the ServiceEndpoints that would list them was written by hand. */
export function clashesWith(service: CatalogService, listing: ServiceEndpoints | undefined): boolean {
  return isManaged(service) && listing !== undefined && isHandWritten(listing);
}

export function passesSelector(service: CatalogService, workload: Workload): boolean {
  return tierOf(service, workload) !== undefined;
}

export function workloadFacts(workload: Workload, inputs: Values, mayWrite: boolean): MemberFacts {
  const { metadata, spec = {}, status } = workload;
  const { namespace, name, uid } = metadata;
  const found = destinationsOf(spec, status?.resolved, inputs.guard(workload, mayWrite));
  const reports = {
    own: inputs.reports.of(name),
    nodeExists: inputs.nodes.get(spec.nodeName ?? '') !== undefined,
    ofNode: inputs.nodeReports.of(spec.nodeName),
  };
  const verdict = workloadHealth(workload, reports, found);
  const targetRef = { apiVersion: API_VERSION, kind: 'Workload', namespace, name, uid };
  return { name, reachable: spec, targetRef, verdict, ...found };
}

export function handWrittenFacts({ spec, status }: ServiceEndpoints, inputs: Values, mayWrite: boolean): MemberFacts[] {
  const guard = inputs.guard({ status }, mayWrite);
  return (spec?.endpoints ?? []).map((endpoint, at) => {
    const found = destinationsOf(endpoint, status?.resolved, guard);
    const health = endpoint.healthStatus ?? 'Passing';
    const ready = new Set(isReady(health) ? found.destinations.map(({ ip }) => ip) : []);
    const why = health === 'Passing' ? '' : `its healthStatus is ${health}`;
    const verdict = { health, why, ready, reached: false, pending: false, lost: new Map() };
    return { name: `endpoints[${at}]`, reachable: endpoint, targetRef: undefined, verdict, ...found };
  });
}
