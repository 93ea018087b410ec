import type { Endpoint, EndpointSlice } from '../../kube/kinds/endpoint-slice.ts';
import type { Service } from '../../kube/kinds/service.ts';
import { followPod, isPodAddress, type PodLookup } from '../pods/follow-pod.ts';
import type { Update } from '../../kube/changeset.ts';
import { isReady, sameEndpointState, sameIdentity } from './endpoint-identity.ts';
import { type SliceManifest, unnamed, withEndpoints } from './slice-template.ts';
import type { SliceChangeset } from './write-order.ts';

/**
 * The writes that keep frozen slices true: no Pod joins, and each that is listed follows its Pod, in place.
 * `neverToReady` is for a type that may have had its own reason to call a ready Pod unready.
 */
export function frozenSlices(
  service: Service,
  pods: PodLookup,
  slices: readonly EndpointSlice[],
  limit: number,
  caution?: 'neverToReady',
): SliceChangeset {
  const follow = (held: Endpoint): Endpoint[] => {
    if (!isPodAddress(held)) return [held];
    const now = followPod(service, held.addresses[0] ?? '', held.targetRef, pods);
    if (caution && now?.conditions.ready && !isReady(held)) return [held];
    const next = now && { ...held, ...now };
    return next ? [sameIdentity(held, next) && sameEndpointState(held, next) ? held : next] : [];
  };
  const create: SliceManifest[] = [];
  const update: Update<EndpointSlice, SliceManifest>[] = [];
  const remove: EndpointSlice[] = [];
  for (const before of slices) {
    const endpoints = before.endpoints.flatMap(follow);
    if (endpoints.length === before.endpoints.length && endpoints.every((it, at) => it === before.endpoints[at]))
      continue;
    if (endpoints.length === 0 && before.metadata.deletionTimestamp) remove.push(before);
    else update.push({ before, after: withEndpoints(before, endpoints.splice(0, limit)) });
    while (endpoints.length > 0) create.push(unnamed(withEndpoints(before, endpoints.splice(0, limit))));
  }
  return { create, update, delete: remove };
}
