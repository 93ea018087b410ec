import type { EndpointPort } from '../../kube/kinds/endpoint-port.ts';
import type { EndpointAddress, EndpointSubset } from '../../kube/kinds/endpoints.ts';
import { portKey } from '../slices/port-set.ts';
import { addressOrder } from './address-order.ts';

/** A port, or the lack of any, and the given subsets that have it. */
interface Offer {
  readonly port: EndpointPort | undefined;
  readonly sources: Set<number>;
}

export interface Members {
  readonly addresses: EndpointAddress[];
  readonly notReadyAddresses: EndpointAddress[];
  readonly ports: EndpointPort[];
}

const NO_PORT = '';

/**
 * Lays subsets out in the canonical way: each port is in one subset, which it shares with the ports that have the very
 * same addresses. Where a target is both ready and not ready for a port, it is not ready. Of equal addresses the first
 * is kept, but each hostname of a target is an address of its own.
 */
export function repack(subsets: readonly EndpointSubset[]): Members[] {
  const offers = new Map<string, Offer>();
  const firsts = new Map<string, EndpointAddress>();
  subsets.forEach(({ addresses, notReadyAddresses, ports }, source) => {
    for (const address of [...addresses, ...notReadyAddresses]) {
      const key = addressKey(address);
      if (!firsts.has(key)) firsts.set(key, address);
    }
    for (const port of ports.length > 0 ? ports : [undefined]) {
      const key = port ? portKey(port) : NO_PORT;
      const offer = offers.get(key) ?? { port, sources: new Set() };
      offers.set(key, offer);
      offer.sources.add(source);
    }
  });

  // Ports from the same sources have the same addresses, so that many ports cost no more than one.
  const bySources = new Map<string, Members>();
  const byContent = new Map<string, Members>();
  for (const [, { port, sources }] of [...offers].sort(([a], [b]) => (a < b ? -1 : 1))) {
    const sourcesKey = [...sources].join();
    let members = bySources.get(sourcesKey);
    if (!members) {
      const merged = merge(
        [...sources].flatMap((source) => subsets[source] ?? []),
        firsts,
      );
      const contentKey = [merged.addresses, merged.notReadyAddresses]
        .map((list) => list.map(addressKey).join('\n'))
        .join('\n\n');
      members = byContent.get(contentKey) ?? merged;
      byContent.set(contentKey, members);
      bySources.set(sourcesKey, members);
    }
    if (port) members.ports.push(port);
  }
  return [...byContent.values()].filter((subset) => subset.addresses.length + subset.notReadyAddresses.length > 0);
}

function merge(subsets: readonly EndpointSubset[], firsts: ReadonlyMap<string, EndpointAddress>): Members {
  const unready = new Set(subsets.flatMap(({ notReadyAddresses }) => notReadyAddresses.map(targetKey)));
  const keys = new Set(addressesOf(subsets).map(addressKey));
  const merged: Members = { addresses: [], notReadyAddresses: [], ports: [] };
  for (const address of [...keys].flatMap((key) => firsts.get(key) ?? []).sort(addressOrder)) {
    (unready.has(targetKey(address)) ? merged.notReadyAddresses : merged.addresses).push(address);
  }
  return merged;
}

export function targetKey({ ip, targetRef }: EndpointAddress): string {
  return `${ip} ${targetRef?.uid ?? ''}`;
}

function addressKey(address: EndpointAddress): string {
  return `${targetKey(address)} ${address.hostname ?? ''}`;
}

/** Ready or not, once for each subset that lists it. */
export function addressesOf(subsets: readonly EndpointSubset[]): EndpointAddress[] {
  return subsets.flatMap(({ addresses, notReadyAddresses }) => [...addresses, ...notReadyAddresses]);
}
