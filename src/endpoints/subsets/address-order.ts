import type { EndpointAddress } from '../../kube/kinds/endpoints.ts';

/** The order of addresses in a subset: by IP as text, so that `10.0.0.10` comes before `10.0.0.2`, then by referent. */
export function addressOrder(a: EndpointAddress, b: EndpointAddress): number {
  return (
    textOrder(a.ip, b.ip) ||
    textOrder(a.targetRef?.uid, b.targetRef?.uid) ||
    textOrder(a.targetRef?.name, b.targetRef?.name) ||
    textOrder(a.hostname, b.hostname)
  );
}

function textOrder(a = '', b = ''): number {
  if (a === b) return 0;
  return a < b ? -1 : 1;
}

/** Adds the address to a list that is in order, or takes it out. */
export function fileIn(list: EndpointAddress[], address: EndpointAddress, sign: 1 | -1): void {
  let [low, high] = [0, list.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (addressOrder(list[middle] ?? address, address) < 0) low = middle + 1;
    else high = middle;
  }
  if (sign > 0) list.splice(low, 0, address);
  else list.splice(low, 1);
}
