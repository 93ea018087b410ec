import type { Endpoint, EndpointPort } from 'kube-troupe';
import { type Found, type Problem, portsOf } from './destinations.ts';
import type { WorkloadVerdict } from './health.ts';
import type { CatalogEndpoint, Protocol, Reachable } from './kinds.ts';
import type { PublishedPort } from './service-ports.ts';

/** A Workload, or a hand-written endpoint, as one CatalogService sees it. */
export interface Member {
  readonly name: string;
  readonly tier: number;
  readonly verdict: WorkloadVerdict;
  /** For ServiceEndpoints; undefined if none of its addresses serves a port of the Service. */
  readonly entry: CatalogEndpoint | undefined;
  /** For the slices, by IP address. */
  readonly published: ReadonlyMap<string, readonly EndpointPort[]>;
  readonly details: Pick<Endpoint, 'zone' | 'targetRef'>;
  readonly problems: readonly Problem[];
}

export interface MemberFacts extends Found {
  readonly name: string;
  readonly reachable: Reachable;
  readonly targetRef: Endpoint['targetRef'];
  readonly verdict: WorkloadVerdict;
}

export function memberOf(facts: MemberFacts, servicePorts: readonly PublishedPort[], tier = 0): Member {
  const { name, reachable, targetRef, verdict, destinations } = facts;
  const { offered, problems } = matchPorts(reachable, servicePorts);
  const kept = new Map(offered.map(({ target, port, protocol }) => [target, { port, protocol }]));
  const addresses = (reachable.addresses ?? []).flatMap((address) => {
    const ports = portsOf(address, reachable.ports).filter((port) => kept.has(port));
    return ports.length > 0 ? [{ ...address, ports: ports.sort() }] : [];
  });
  const published = new Map<string, EndpointPort[]>();
  for (const { ip, ports } of destinations) {
    const served = offered.filter(({ target }) => ports.has(target));
    const slicePorts = served.map(({ name, port, appProtocol }) => ({
      name,
      protocol: 'TCP',
      port,
      ...(appProtocol && { appProtocol }),
    }));
    if (served.length > 0) published.set(ip, slicePorts);
  }
  const { locality } = reachable;
  const entry = {
    ...(targetRef?.name && { targetRef: { name: targetRef.name, uid: targetRef.uid } }),
    addresses,
    ports: Object.fromEntries([...kept].filter(([port]) => addresses.some(({ ports }) => ports.includes(port)))),
    ...(locality && { locality }),
    healthStatus: verdict.health,
  };
  if (addresses.length === 0 && problems.length === 0) {
    problems.push({ reason: 'PortNotFound', message: "no address of it has one of the service's ports" });
  }
  return {
    name,
    tier,
    verdict,
    entry: addresses.length > 0 ? entry : undefined,
    published,
    details: { ...(locality?.zone && { zone: locality.zone }), ...(targetRef && { targetRef }) },
    problems: [...facts.problems, ...problems].map((problem) => ({
      ...problem,
      message: `${name}: ${problem.message}`,
    })),
  };
}

/** Protocols must be equal. A port without one takes that of the first Service port that asks for it. */
function matchPorts(
  { ports = {} }: Reachable,
  servicePorts: readonly PublishedPort[],
): { offered: (PublishedPort & { port: number })[]; problems: Problem[] } {
  const inherited = new Map<string, Protocol>();
  const problems: Problem[] = [];
  const offered = servicePorts.flatMap((wanted) => {
    const { target } = wanted;
    const own = Object.hasOwn(ports, target) ? ports[target] : undefined;
    if (!own) return [];
    const protocol = own.protocol ?? inherited.get(target) ?? wanted.protocol;
    inherited.set(target, protocol);
    if (protocol === wanted.protocol) return [{ ...wanted, port: own.port }];
    problems.push({ reason: 'ProtocolMismatch', message: `its port ${target} is ${protocol}, not ${wanted.protocol}` });
    return [];
  });
  return { offered, problems };
}
