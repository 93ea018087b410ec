import type { Endpoint, EndpointPort, Endpoints } from 'kube-troupe';
import { familyOf, type EndpointAddress, LEADER_ANNOTATION, parseIp, repack, type Wanted } from 'kube-troupe/unstable';

const SKIP_LABEL = 'endpointslice.kubernetes.io/skip-mirror';
/** The API server's limit for a slice. An Endpoints object has none. */
const MAX_PORTS = 20_000;

/** Why an Endpoints object opts out of mirroring; undefined if it does not. */
export function optOutOf({ metadata: { labels, annotations } }: Endpoints): string | undefined {
  if (labels[SKIP_LABEL] === 'true') return `it has the label ${SKIP_LABEL}=true`;
  return annotations?.[LEADER_ANNOTATION] === undefined ? undefined : `it has the annotation ${LEADER_ANNOTATION}`;
}

export interface Mirror {
  readonly byFamily: ReadonlyMap<string, readonly Wanted[]>;
  /** The IPs, as written, that a slice cannot hold. */
  readonly invalid: readonly string[];
}

/** The endpoints that stand for an Endpoints object's addresses. */
export function mirrorOf({ subsets }: Endpoints): Mirror {
  const invalid = new Set<string>();
  const accept = (address: EndpointAddress): EndpointAddress[] => {
    const ip = parseIp(address.ip);
    if (!ip?.routable) invalid.add(address.ip);
    return ip?.routable ? [{ ...address, ip: ip.canonical }] : [];
  };
  const accepted = subsets.map(({ addresses, notReadyAddresses, ports }) => ({
    addresses: addresses.flatMap(accept),
    notReadyAddresses: notReadyAddresses.flatMap(accept),
    ports,
  }));

  const byFamily = new Map<string, Wanted[]>();
  for (const subset of repack(accepted)) {
    const portSets = legalPortSets(subset.ports);
    const add = (address: EndpointAddress, ready: boolean): void => {
      const family = familyOf(address.ip);
      const [wanted, endpoint] = [byFamily.get(family) ?? [], endpointOf(address, ready)];
      byFamily.set(family, wanted);
      for (const ports of portSets) wanted.push({ ports, endpoint });
    };
    for (const address of subset.addresses) add(address, true);
    for (const address of subset.notReadyAddresses) add(address, false);
  }
  return { byFamily, invalid: [...invalid] };
}

function endpointOf({ ip, hostname, nodeName, targetRef }: EndpointAddress, ready: boolean): Endpoint {
  return {
    addresses: [ip],
    conditions: { ready },
    ...(hostname && { hostname }),
    ...(nodeName && { nodeName }),
    ...(targetRef && { targetRef }),
  };
}

/** Divides a subset's ports so that a slice can hold each part: no name twice, and not too many. */
function legalPortSets(ports: readonly EndpointPort[]): EndpointPort[][] {
  const sets: EndpointPort[][] = [[]];
  const firstWithout = new Map<string, number>();
  for (const port of ports) {
    let at = firstWithout.get(port.name) ?? 0;
    while (sets[at]?.length === MAX_PORTS) at++;
    (sets[at] ??= []).push(port);
    firstWithout.set(port.name, at + 1);
  }
  return sets;
}
