import type { Endpoint, EndpointPort } from '../../kube/kinds/endpoint-slice.ts';
import { isReady, sameIdentity } from './endpoint-identity.ts';
import { portKey, portSetKey } from './port-set.ts';
import type { SliceContent } from './slice-template.ts';

const NOTHING: ReadonlySet<string> = new Set();

/**
 * Follows, write by write, how many slices publish each survivor: an endpoint that is ready both before and after a
 * changeset. An address counts once for its target and once for each of its ports; ports that always come together
 * count as one.
 */
export class ReadyCopies {
  readonly #keys = new Map<SliceContent, ReadonlySet<string>>();
  readonly #copies = new Map<string, number>();
  readonly #bundles: ReadonlyMap<string, readonly number[]> = new Map();

  constructor(
    creates: readonly SliceContent[],
    updates: readonly { readonly before: SliceContent; readonly after: SliceContent }[],
    deletes: readonly SliceContent[],
  ) {
    if (updates.length === 0 && (creates.length === 0 || deletes.length === 0)) return;
    const slices = [...creates, ...deletes, ...updates.flatMap(({ before, after }) => [before, after])];
    this.#bundles = bundlesOf(slices.map(({ ports }) => ports));
    const written = [
      ...updates.map(({ before, after }) => this.#keysOf(after, before)),
      ...creates.map((slice) => this.#keysOf(slice)),
    ];
    const replaced = [
      ...updates.map(({ before, after }) => this.#keysOf(before, after)),
      ...deletes.map((slice) => this.#keysOf(slice)),
    ];
    const kept = new Set(written.flatMap((keys) => [...keys]));
    for (const keys of replaced) {
      for (const key of keys) if (kept.has(key)) this.#copies.set(key, (this.#copies.get(key) ?? 0) + 1);
    }
  }

  /** Whether every survivor is still published once `before` is replaced by `after`, or deleted. */
  allows(before: SliceContent, after?: SliceContent): boolean {
    const kept = this.#known(after);
    for (const key of this.#known(before)) if (this.#copies.get(key) === 1 && !kept.has(key)) return false;
    return true;
  }

  record(before: SliceContent | undefined, after: SliceContent | undefined): void {
    this.#add(before, -1);
    this.#add(after, 1);
  }

  #add(slice: SliceContent | undefined, amount: number): void {
    for (const key of this.#known(slice)) {
      const copies = this.#copies.get(key);
      if (copies !== undefined) this.#copies.set(key, copies + amount);
    }
  }

  #known(slice: SliceContent | undefined): ReadonlySet<string> {
    return (slice && this.#keys.get(slice)) ?? NOTHING;
  }

  /** An endpoint that the slice's other version shares, in the same place, is never at risk and gets no key. */
  #keysOf(slice: SliceContent, other?: SliceContent): ReadonlySet<string> {
    const shared = other && portSetKey(other.ports) === portSetKey(slice.ports) ? other.endpoints : [];
    const exposed = slice.endpoints.filter((endpoint, at) => isReady(endpoint) && !standsFor(shared[at], endpoint));
    const ports = this.#bundles.get(portSetKey(slice.ports)) ?? [];
    const keys = new Set<string>();
    for (const { addresses, targetRef } of exposed) {
      for (const address of addresses) {
        keys.add(`${address}/${targetRef?.name ?? ''}`);
        for (const port of ports) keys.add(`${address} ${port}`);
      }
    }
    this.#keys.set(slice, keys);
    return keys;
  }
}

function standsFor(other: Endpoint | undefined, endpoint: Endpoint): boolean {
  return other !== undefined && isReady(other) && sameIdentity(other, endpoint);
}

/** For each port set, a number for each of its bundles: the ports that are in the very same sets. */
function bundlesOf(lists: readonly (readonly EndpointPort[])[]): Map<string, number[]> {
  const sets = new Map(lists.map((ports) => [portSetKey(ports), ports]));
  const bundles = new Map<string, number>();
  let last = 0;
  // Each set splits the bundles that it has a part of.
  for (const ports of sets.values()) {
    const splits = new Map<number | undefined, number>();
    for (const key of ports.map(portKey)) {
      const old = bundles.get(key);
      if (!splits.has(old)) splits.set(old, ++last);
      bundles.set(key, splits.get(old) ?? 0);
    }
  }
  const numbersOf = (ports: readonly EndpointPort[]): number[] => ports.map((port) => bundles.get(portKey(port)) ?? 0);
  return new Map([...sets].map(([key, ports]) => [key, [...new Set(numbersOf(ports))]]));
}
