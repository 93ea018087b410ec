import {
  type DesiredEndpoint,
  type EndpointAddress,
  type EndpointPort,
  type Endpoints,
  type Labels,
  parseIp,
  repack,
} from 'kube-troupe';

const LEADER_ANNOTATION = 'control-plane.alpha.kubernetes.io/leader';
const NOT_COPIED = [
  'endpoints.kubernetes.io/last-change-trigger-time',
  'kubectl.kubernetes.io/last-applied-configuration',
];
const SKIP_LABEL = 'endpointslice.kubernetes.io/skip-mirror';
/** The API server's limit for a slice. An Endpoints object has none. */
const MAX_PORTS = 20_000;

/** Why an Endpoints object opts out of mirroring; undefined if it does not. */
export function optOutOf({ metadata: { labels, annotations } }: Endpoints): string | undefined {
  if (labels[SKIP_LABEL] === 'true') return `it has the label ${SKIP_LABEL}=true`;
  return annotations?.[LEADER_ANNOTATION] === undefined ? undefined : `it has the annotation ${LEADER_ANNOTATION}`;
}

export interface Mirror {
  readonly endpoints: readonly DesiredEndpoint[];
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

  const endpoints = repack(accepted).flatMap((subset) => {
    const portSets = legalPortSets(subset.ports);
    const listed = (addresses: readonly EndpointAddress[], ready: boolean): DesiredEndpoint[] =>
      addresses.flatMap(({ ip: address, ...rest }) =>
        portSets.map((ports) => ({ ...rest, address, ports, ready, serving: null, terminating: null })),
      );
    return [...listed(subset.addresses, true), ...listed(subset.notReadyAddresses, false)];
  });
  return { endpoints, invalid: [...invalid] };
}

export function annotationsOf({ metadata }: Endpoints): Labels | undefined {
  const copied = Object.entries(metadata.annotations ?? {}).filter(([key]) => !NOT_COPIED.includes(key));
  return copied.length > 0 ? Object.fromEntries(copied) : undefined;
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
