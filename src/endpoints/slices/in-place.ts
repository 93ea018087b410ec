import { sameJson } from '../../base/json.ts';
import { MultiMap } from '../../base/multi-map.ts';
import type { Endpoint, EndpointSlice } from '../../kube/kinds/endpoint-slice.ts';
import { endpointIdentity, isReady } from './endpoint-identity.ts';
import type { Wanted } from './pack.ts';
import { portSetKey } from './port-set.ts';
import { type SliceContent, type SliceManifest, withEndpoints } from './slice-template.ts';

/**
 * The way out when a write is refused: gives what can be made of a slice with no newcomer and no other slice's help, or
 * undefined if that is what it holds. Endpoints that are in none of the `planned` slices go, and the others take their new
 * state. With `newPorts` so do the ports, if the endpoints agree on them.
 */
export function inPlace(
  planned: readonly SliceContent[],
): (slice: EndpointSlice, newPorts: boolean) => SliceManifest | undefined {
  const byAddress = new MultiMap<Wanted>();
  for (const { ports, endpoints } of planned) {
    for (const endpoint of endpoints) byAddress.add(endpoint.addresses[0] ?? '', { ports, endpoint });
  }
  return (slice, newPorts) => {
    const [own, kept] = [portSetKey(slice.ports), new Map<Endpoint, Wanted[]>()];
    for (const held of slice.endpoints) {
      // A new Pod that has a dead one's address keeps that address in service.
      const heirs = [...byAddress.get(held.addresses[0] ?? '')];
      const same = heirs.filter(({ endpoint }) => endpointIdentity(endpoint) === endpointIdentity(held));
      const places = same.length > 0 ? same : heirs;
      const place =
        places.find(({ ports }) => portSetKey(ports) === own) ??
        places.find(({ endpoint }) => isReady(endpoint)) ??
        places[0];
      if (place) kept.set(place.endpoint, places);
    }
    const places = [...kept.values()].flat();
    const agreed = newPorts && new Set(places.map(({ ports }) => portSetKey(ports))).size === 1;
    const [ports, endpoints] = [(agreed && places[0]?.ports) || slice.ports, [...kept.keys()]];
    const unchanged = portSetKey(ports) === own && sameJson(endpoints, slice.endpoints);
    return unchanged ? undefined : { ...withEndpoints(slice, endpoints), ports };
  };
}
