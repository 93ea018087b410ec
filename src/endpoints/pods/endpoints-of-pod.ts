import { BoundedCache } from '../../kube/bounded-cache.ts';
import type { Node } from '../../kube/kinds/node.ts';
import type { NamedPort, Pod } from '../../kube/kinds/pod.ts';
import type { Service, ServicePort } from '../../kube/kinds/service.ts';
import type { DesiredEndpoint } from '../desired-endpoint.ts';
import { zoneOf } from '../slices/hints/zone-capacity.ts';
import { familiesOf } from './service-traits.ts';
import { firstFew } from '../../base/first-few.ts';
import type { Endpoint, EndpointPort } from '../../kube/kinds/endpoint-slice.ts';
import { parseIp } from '../../base/ip.ts';

/** A Pod that is left out for a fault, rather than in the ordinary course of its life. */
export interface Refusal {
  readonly name: string;
  readonly reason: 'InvalidIP' | 'NodeMissing';
  readonly message: string;
}

/** A Service whose Pods come and go with ever new numbers remembers no more. */
const MOST_PORT_SETS = 64;
const portLists = new BoundedCache<readonly EndpointPort[]>(2 ** 18);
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

/** The Pod's number for a Service port: a named target is the first port of that name and protocol. */
export function targetPortOf({ targetPort, protocol }: ServicePort, ports: readonly NamedPort[]): number | undefined {
  if (typeof targetPort === 'number') return targetPort;
  return ports.find((port) => port.name === targetPort && port.protocol === protocol)?.port;
}

/** Returns the Service's ports as a Pod offers them, less those that it lacks. Like Pods share the array, across types. */
export function portResolver({ spec }: Service): (pod: Pod) => readonly EndpointPort[] {
  const named = spec.ports.filter(({ targetPort }) => typeof targetPort === 'string').slice();
  let offered: readonly NamedPort[] | undefined;
  let resolved: readonly EndpointPort[] | undefined;
  /** Made once a Pod differs from the first. */
  let byNumbers: Map<string, readonly EndpointPort[]> | undefined;
  return (pod) => {
    if (resolved && (named.length === 0 || offered === pod.ports)) return resolved;
    const before = offered;
    offered = pod.ports;
    if (!before || !resolved) return (resolved = numbered(spec.ports, offered));
    byNumbers ??= new Map([[numbersOf(named, before).join(), resolved]]);
    const key = numbersOf(named, offered).join();
    resolved = byNumbers.get(key);
    if (resolved) return resolved;
    if (byNumbers.size === MOST_PORT_SETS) byNumbers.clear();
    byNumbers.set(key, (resolved = numbered(spec.ports, offered)));
    return resolved;
  };
}

function numbersOf(ports: readonly ServicePort[], offered: readonly NamedPort[]): (number | undefined)[] {
  const byName = new Map<string | number, NamedPort[]>();
  for (const port of offered) byName.set(port.name, [...(byName.get(port.name) ?? []), port]);
  return ports.map((port) => targetPortOf(port, byName.get(port.targetPort) ?? []));
}

/** Like Services mostly share the array too. */
function numbered(servicePorts: readonly ServicePort[], offered: readonly NamedPort[]): readonly EndpointPort[] {
  const numbers = numbersOf(servicePorts, offered);
  const ports = servicePorts.flatMap(({ name, protocol, appProtocol }, at) => {
    const port = numbers[at];
    return port === undefined ? [] : [Object.freeze({ name, protocol, port, ...(appProtocol && { appProtocol }) })];
  });
  const key = JSON.stringify(ports);
  return portLists.get(key) ?? portLists.add(key, Object.freeze(ports.slice()));
}

/** Why a selected Pod is not published in a family. */
export type Exclusion = 'Finished' | 'NoIP' | 'WrongFamily' | 'InvalidIP' | 'NodeMissing';

/**
 * A selected Pod as an endpoint of one family, or the reason why it is none. `zone` is its Node's: empty if the Node
 * has none, undefined if there is no such Node.
 */
export function podEndpoint(
  service: Service,
  pod: Pod,
  family: string,
  zone: string | undefined,
): Endpoint | Exclusion {
  if (pod.finished) return 'Finished';
  if (pod.ips.length === 0) return 'NoIP';
  const addresses: string[] = [];
  let refused = false;
  for (const text of pod.ips) {
    // IPv6 is slow to parse, and only its mapped form can turn out to be IPv4.
    if (family === 'IPv4' && text.includes(':') && !/ffff/i.test(text)) continue;
    const ip = parseIp(text);
    if (ip && ip.family !== family) continue;
    if (ip?.routable) addresses.push(ip.canonical);
    else refused = true;
  }
  if (addresses.length === 0) return refused ? 'InvalidIP' : 'WrongFamily';
  const { publishNotReadyAddresses } = service.spec;
  if (zone === undefined && !publishNotReadyAddresses) return 'NodeMissing';

  const { ready: serving, terminating, metadata } = pod;
  const endpoint: { -readonly [K in keyof Endpoint]: Endpoint[K] } = {
    addresses,
    conditions: { ready: publishNotReadyAddresses || (serving && !terminating), serving, terminating },
    targetRef: { kind: 'Pod', namespace: metadata.namespace, name: metadata.name, uid: metadata.uid },
  };
  if (pod.nodeName) endpoint.nodeName = pod.nodeName;
  if (zone) endpoint.zone = zone;
  if (pod.hostname && pod.subdomain === service.metadata.name) endpoint.hostname = pod.hostname;
  return endpoint;
}
