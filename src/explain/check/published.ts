import { isReady } from '../../endpoints/slices/endpoint-identity.ts';
import type { EndpointSlice } from '../../kube/kinds/endpoint-slice.ts';

/** The ready endpoints that kube-proxy can use. One may be in a slice of each family and port set. */
export function readyIn(slices: readonly EndpointSlice[]): number {
  const ready = slices.flatMap(({ addressType, endpoints }) =>
    addressType === 'FQDN' ? [] : endpoints.filter(isReady),
  );
  return new Set(ready.map(({ targetRef, addresses }) => targetRef?.name ?? addresses[0])).size;
}
