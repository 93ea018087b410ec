import type { EndpointAddress, EndpointSubset, Endpoints } from '../../kube/kinds/endpoints.ts';
import type { Service } from '../../kube/kinds/service.ts';
import type { Manifest } from '../../kube/kind.ts';
import { lastWritersOf, STOCK_FIELD_MANAGERS } from '../../kube/wire/last-writers.ts';
import { annotated, withLabels } from '../../base/labels.ts';
import { followPod, isPodAddress, type PodLookup } from '../pods/follow-pod.ts';
import type { Changeset } from '../../kube/changeset.ts';
import { TRIGGER_TIME_ANNOTATION } from '../slices/slice-labels.ts';
import { ENDPOINTS_MANAGED_BY_LABEL, ENDPOINTS_MANAGER, LEADER_ANNOTATION } from './endpoints-labels.ts';
import { addressesOf } from './repack.ts';

export interface EndpointsManifest extends Manifest {
  readonly subsets: readonly EndpointSubset[];
}

export type EndpointsChangeset = Changeset<Endpoints, EndpointsManifest>;

/** Kubernetes before 1.33 sets no label. */
export function managerOf({ metadata }: Manifest | Endpoints): string {
  return metadata.labels?.[ENDPOINTS_MANAGED_BY_LABEL] ?? ENDPOINTS_MANAGER;
}

/** It carries the controller's label, and is not in use as a lock. */
export function isLabelled({ metadata: { labels, annotations } }: Endpoints): boolean {
  return labels[ENDPOINTS_MANAGED_BY_LABEL] === ENDPOINTS_MANAGER && annotations?.[LEADER_ANNOTATION] === undefined;
}

/**
 * Who wrote an Endpoints object that no selector feeds. The label alone does not tell: it stays when someone takes the
 * object over, and Kubernetes before 1.33 sets none. `mixed` is the controller's with addresses added by hand.
 */
export function provenanceOf(endpoints: Endpoints): 'controller' | 'mixed' | 'hand' {
  // Another manager's is no more the controller's than one that was written by hand.
  if (managerOf(endpoints) !== ENDPOINTS_MANAGER) return 'hand';
  const addresses = addressesOf(endpoints.subsets);
  const pods = addresses.filter(({ targetRef }) => targetRef?.kind === 'Pod').length;
  const byStock =
    pods > 0 && lastWritersOf(endpoints.metadata)?.managers.some((it) => STOCK_FIELD_MANAGERS.includes(it));
  if (!isLabelled(endpoints) && !byStock) return 'hand';
  if (pods === addresses.length) return 'controller';
  return pods > 0 ? 'mixed' : 'hand';
}

/** The write that keeps a frozen Endpoints object true: no Pod joins, and each that is listed follows its Pod. */
export function frozenEndpoints(service: Service, pods: PodLookup, before: Endpoints): EndpointsChangeset {
  let changed = false;
  const subsets = before.subsets.flatMap(({ addresses, notReadyAddresses, ports }) => {
    const next = { addresses: [] as EndpointAddress[], notReadyAddresses: [] as EndpointAddress[], ports };
    const file = (held: EndpointAddress, wasReady: boolean): void => {
      const now = isPodAddress(held)
        ? followPod(service, held.ip, held.targetRef, pods)
        : { addresses: [held.ip], conditions: { ready: wasReady, terminating: false } };
      const { ready = false, terminating } = now?.conditions ?? {};
      const ip = ready || !terminating ? now?.addresses[0] : undefined;
      changed ||= ip !== held.ip || ready !== wasReady;
      if (ip) (ready ? next.addresses : next.notReadyAddresses).push({ ...held, ip });
    };
    for (const held of addresses) file(held, true);
    for (const held of notReadyAddresses) file(held, false);
    return next.addresses.length + next.notReadyAddresses.length > 0 ? [next] : [];
  });
  return changed ? { update: [{ before, after: withSubsets(before, subsets) }] } : {};
}

/** The label keeps it known as its manager's. The trigger time was that of an earlier change. */
export function withSubsets(before: Endpoints, subsets: readonly EndpointSubset[]): EndpointsManifest {
  const labels = withLabels(before.metadata.labels, { [ENDPOINTS_MANAGED_BY_LABEL]: managerOf(before) });
  const metadata = annotated({ ...before.metadata, labels }, { [TRIGGER_TIME_ANNOTATION]: undefined });
  return { ...before, metadata, subsets };
}
