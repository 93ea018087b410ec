import type { Endpoints } from '../../kube/kinds/endpoints.ts';
import { isPodAddress } from '../pods/follow-pod.ts';
import { type EndpointsChangeset, provenanceOf, withSubsets } from './frozen-endpoints.ts';
import { addressesOf } from './repack.ts';

/** Removes what the controller published in an Endpoints object, and leaves what was written by hand. */
export function withoutPods(before: Endpoints): EndpointsChangeset {
  const provenance = provenanceOf(before);
  if (provenance === 'hand') return {};
  if (provenance === 'controller') {
    return before.metadata.deletionTimestamp && before.subsets.length === 0 ? {} : { delete: [before] };
  }
  if (!addressesOf(before.subsets).some(isPodAddress)) return {};
  const subsets = before.subsets
    .map(({ addresses, notReadyAddresses, ports }) => ({
      addresses: addresses.filter((address) => !isPodAddress(address)),
      notReadyAddresses: notReadyAddresses.filter((address) => !isPodAddress(address)),
      ports,
    }))
    .filter(({ addresses, notReadyAddresses }) => addresses.length + notReadyAddresses.length > 0);
  return { update: [{ before, after: withSubsets(before, subsets) }] };
}
