import type { Node } from '../../kube/kinds/node.ts';
import type { Pod } from '../../kube/kinds/pod.ts';
import type { Service } from '../../kube/kinds/service.ts';
import type { DesiredEndpoint } from '../desired-endpoint.ts';
import { zoneOf } from '../slices/hints/zone-capacity.ts';
import { podEndpoint } from './pod-endpoint.ts';
import { portResolver } from './port-resolver.ts';
import { familiesOf } from './service-traits.ts';
import { firstFew } from '../../base/first-few.ts';

/** A Pod that is left out for a fault, rather than in the ordinary course of its life. */
export interface Refusal {
  readonly name: string;
  readonly reason: 'InvalidIP' | 'NodeMissing';
  readonly message: string;
}

const resolvers = new WeakMap<Service, ReturnType<typeof portResolver>>();

/**
 * A Pod as the Service would publish it, were it selected: one endpoint for each family, the primary one first. The Node
 * gives the zone, and `null` says that it does not exist. If the Pod is left out for a fault, `refusals` gets that.
 */
export function endpointsOfPod(
  service: Service,
  pod: Pod,
  node?: Node | null,
  refusals?: Refusal[],
): DesiredEndpoint[] {
  let portsOf = resolvers.get(service);
  if (!portsOf) resolvers.set(service, (portsOf = portResolver(service)));
  const nodeZone = node === null ? undefined : node ? zoneOf(node) : '';
  // A headless Service from before dual stack has no family of its own, and takes each Pod's first.
  const flipped = service.spec.ipFamilies.length === 0 && pod.ips[0]?.includes(':');
  const endpoints: DesiredEndpoint[] = [];
  let fault: Refusal['reason'] | undefined;
  for (const family of flipped ? familiesOf(service).toReversed() : familiesOf(service)) {
    const endpoint = podEndpoint(service, pod, family, nodeZone);
    if (endpoint === 'InvalidIP' || endpoint === 'NodeMissing') fault = endpoint;
    if (typeof endpoint === 'string') continue;
    const { addresses, conditions, targetRef, nodeName, zone, hostname } = endpoint;
    const [{ ready, serving, terminating }, ports] = [conditions, portsOf(pod)];
    for (const address of addresses) {
      endpoints.push({ address, ports, ready, serving, terminating, targetRef, nodeName, zone, hostname });
    }
  }
  if (fault) refusals?.push({ name: pod.metadata.name, reason: fault, message: causeOf(pod, fault) });
  // An array that has grown keeps room for sixteen more, and this one may be held for as long as the Pod lives.
  return endpoints.slice();
}

/** One Event's text for the Pods that were left out. */
export function refusalMessage(refusals: readonly Refusal[]): string {
  const causes = refusals.map(({ message }) => message);
  return `Left out: ${firstFew(causes, 3).join('; ')}`;
}

function causeOf({ metadata, nodeName, ips }: Pod, reason: Refusal['reason']): string {
  if (reason === 'InvalidIP') return `Pod ${metadata.name} has an address that slices refuse (${ips.join(', ')})`;
  return `Pod ${metadata.name} ${nodeName ? `is on Node ${nodeName}, which does not exist` : 'has no Node'}`;
}
