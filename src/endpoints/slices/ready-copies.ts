import { isReady } from './endpoint-identity.ts';
import { portKey, portSetKey } from './port-set.ts';
import type { SliceContent } from './slice-template.ts';

const NOTHING: ReadonlySet<string> = new Set();

/**
 * Follows, write by write, how many slices publish each survivor: an endpoint that is ready both before and after a
 * changeset. An address counts once for its target and once for each of its ports.
 */
export class ReadyCopies {
  readonly #keys = new Map<SliceContent, ReadonlySet<string>>();
  readonly #copies = new Map<string, number>();

  constructor(
    creates: readonly SliceContent[],
    updates: readonly { readonly before: SliceContent; readonly after: SliceContent }[],
    deletes: readonly SliceContent[],
  ) {
    if (updates.length === 0 && (creates.length === 0 || deletes.length === 0)) return;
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
    const exposed = slice.endpoints.filter((endpoint, at) => endpoint !== shared[at] && isReady(endpoint));
    const ports = slice.ports.map(portKey);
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
