import type { Endpoint } from '../../kube/kinds/endpoint-slice.ts';
import type { Pod } from '../../kube/kinds/pod.ts';
import type { Service } from '../../kube/kinds/service.ts';
import { parseIp } from '../../base/ip.ts';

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
