import type { Keyed } from '../base/keyed.ts';
import { conditionsOf, type Endpoint, type EndpointPort } from '../kube/kinds/endpoint-slice.ts';

/** One address to publish, with its ports. */
export interface DesiredEndpoint extends Pick<Endpoint, 'hostname' | 'nodeName' | 'zone' | 'targetRef'> {
  /** IPv4 or IPv6. One that slices refuse is left out, with a Warning Event. */
  readonly address: string;
  /** The name defaults to `""` and the protocol to `TCP`. */
  readonly ports: readonly Partial<EndpointPort>[];
  /** Default: true. */
  readonly ready?: boolean;
  /** Default: as `ready`. `null` leaves it unset. */
  readonly serving?: boolean | null;
  /** Default: false. `null` leaves it unset. */
  readonly terminating?: boolean | null;
}

/** Only the changed entries of a Keyed are looked at again. No two of them may give the same address and target. */
export type DesiredEndpoints = readonly DesiredEndpoint[] | Keyed<readonly DesiredEndpoint[]>;

const completed = new WeakMap<DesiredEndpoint['ports'], readonly EndpointPort[]>();

/** With their defaults. Endpoints that share a list of ports go on sharing it. */
export function portsOf({ ports: given }: DesiredEndpoint): readonly EndpointPort[] {
  let ports = completed.get(given);
  if (!ports) {
    ports = given.map(({ name = '', protocol = 'TCP', port, appProtocol }) => ({
      name,
      protocol,
      ...(port !== undefined && { port }),
      ...(appProtocol && { appProtocol }),
    }));
    completed.set(given, ports);
  }
  return ports;
}

/** As a slice holds it. `address` is the canonical form of its own. */
export function endpointOf(desired: DesiredEndpoint, address: string): Endpoint {
  const { ready = true, serving = ready, terminating = false, hostname, nodeName, zone, targetRef } = desired;
  const conditions = conditionsOf(ready, serving ?? undefined, terminating ?? undefined);
  // The usual fields in one literal take less room than when they are added one by one.
  if (targetRef && nodeName && zone && !hostname)
    return { addresses: [address], conditions, targetRef, nodeName, zone };
  const endpoint: { -readonly [K in keyof Endpoint]: Endpoint[K] } = { addresses: [address], conditions };
  if (targetRef) endpoint.targetRef = targetRef;
  if (nodeName) endpoint.nodeName = nodeName;
  if (zone) endpoint.zone = zone;
  if (hostname) endpoint.hostname = hostname;
  return endpoint;
}
