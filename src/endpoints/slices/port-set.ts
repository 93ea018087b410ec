import type { EndpointPort } from '../../kube/kinds/endpoint-slice.ts';

const keys = new WeakMap<readonly EndpointPort[], string>();

export function portKey({ name, protocol, port, appProtocol }: EndpointPort): string {
  return `${name} ${protocol} ${port ?? ''} ${appProtocol ?? ''}`;
}

/** Equal for two lists of the same ports in any order. */
export function portSetKey(ports: readonly EndpointPort[]): string {
  let key = keys.get(ports);
  if (key === undefined) {
    key = ports.map(portKey).sort().join(',');
    keys.set(ports, key);
  }
  return key;
}
