import type { Node } from '../kube/kinds/node.ts';
import type { Pod } from '../kube/kinds/pod.ts';
import type { Service } from '../kube/kinds/service.ts';
import { podEndpoint } from '../endpoints/pods/pod-endpoint.ts';
import { portResolver } from '../endpoints/pods/port-resolver.ts';
import { familiesOf } from '../endpoints/pods/service-traits.ts';
import { zoneOf } from '../endpoints/slices/hints/zone-capacity.ts';
import type { DesiredEndpoint } from './endpoint-slices.ts';

/** A Pod as the Service would publish it, were it selected: one endpoint for each family. The Node gives the zone. */
export function endpointsOfPod(service: Service, pod: Pod, node?: Node): DesiredEndpoint[] {
  return familiesOf(service).flatMap((family) => {
    const endpoint = podEndpoint(service, pod, family, node ? zoneOf(node) : '');
    if (typeof endpoint === 'string') return [];
    const { addresses, conditions, ...rest } = endpoint;
    return addresses.map((address) => ({ ...rest, ...conditions, address, ports: portResolver(service)(pod) }));
  });
}
