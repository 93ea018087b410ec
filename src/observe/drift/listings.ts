import type { Endpoint, EndpointPort } from '../../kube/kinds/endpoint-slice.ts';
import type { EndpointAddress, EndpointSubset } from '../../kube/kinds/endpoints.ts';
import type { Manifest } from '../../kube/kind.ts';
import type { SliceContent } from '../../endpoints/slices/slice-template.ts';

/** A slice or a legacy Endpoints object, stored or planned. */
export type Publication = Manifest & (SliceContent | { readonly subsets: readonly EndpointSubset[] });

/** One mention of an endpoint, in whichever object. */
export interface Listing {
  readonly endpoint: Endpoint;
  readonly ports: readonly EndpointPort[];
}

const READY = { ready: true };
const NOT_READY = { ready: false };

export function isPublication(object: object): object is Publication {
  return 'addressType' in object || 'subsets' in object;
}

export function listingsOf(object: Publication): Listing[] {
  if ('endpoints' in object) return object.endpoints.map((endpoint) => ({ endpoint, ports: object.ports }));
  return object.subsets.flatMap(({ addresses, notReadyAddresses, ports }) => [
    ...addresses.map((address) => ({ endpoint: endpointOf(address, READY), ports })),
    ...notReadyAddresses.map((address) => ({ endpoint: endpointOf(address, NOT_READY), ports })),
  ]);
}

function endpointOf(
  { ip, hostname, nodeName, targetRef }: EndpointAddress,
  conditions: Endpoint['conditions'],
): Endpoint {
  return { addresses: [ip], conditions, hostname, nodeName, targetRef };
}
