import type { EndpointPort, Pod, Service } from 'kube-troupe';
import { type EndpointAddress, type Exclusion, familiesOf, parseIp, podEndpoint } from 'kube-troupe/unstable';

export interface PodAddress {
  readonly address: EndpointAddress;
  readonly ready: boolean;
  readonly ports: readonly EndpointPort[];
}

/** The Node is not read, so it is never missing. */
const NO_ZONE = '';

/**
 * A selected Pod as an address of an Endpoints object, or the reason why it is none. `ports` are the Service's, as the
 * Pod offers them. Unlike a slice, the object has one family, and no place for a Pod that terminates or has no port.
 */
export function podAddress(
  service: Service,
  pod: Pod,
  ports: readonly EndpointPort[],
): PodAddress | Exclusion | 'Terminating' | 'PortNotFound' {
  const endpoint = podEndpoint(service, pod, familyFor(service, pod), NO_ZONE);
  if (typeof endpoint === 'string') return endpoint;
  if (pod.terminating && !service.spec.publishNotReadyAddresses) return 'Terminating';
  if (ports.length === 0 && service.spec.ports.length > 0) return 'PortNotFound';
  const { addresses, conditions, ...rest } = endpoint;
  return { address: { ip: addresses[0] ?? '', ...rest }, ready: conditions.ready === true, ports };
}

/** A headless Service from before dual stack has no family of its own, and takes each Pod's first. */
function familyFor(service: Service, pod: Pod): string {
  const families = familiesOf(service);
  const open = service.spec.ipFamilies.length === 0 && families.length > 1;
  return (open ? parseIp(pod.ips[0] ?? '')?.family : families[0]) ?? 'IPv4';
}
