import { isReady } from './endpoint-identity.ts';
import { portKey } from './port-set.ts';
import type { SliceContent } from './slice-template.ts';

const NOTHING: ReadonlySet<string> = new Set();

/**
 * Follows, write by write, how many slices publish each survivor: an endpoint that is ready both before and after a
 * changeset. An address counts once for its target and once for each of its ports.
 */
export class ReadyCopies {
  readonly #keys = new Map<SliceContent, ReadonlySet<string>>();
  readonly #copies = new Map<string, number>();

  constructor(before: readonly SliceContent[], after: readonly SliceContent[]) {
    if (before.length === 0 || after.length === 0) return;
    const kept = new Set(after.flatMap((slice) => [...this.#keysOf(slice)]));
    for (const slice of before) {
      for (const key of this.#keysOf(slice)) if (kept.has(key)) this.#copies.set(key, (this.#copies.get(key) ?? 0) + 1);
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

  #keysOf(slice: SliceContent): ReadonlySet<string> {
    const ports = slice.ports.map(portKey);
    const keys = new Set<string>();
    for (const { addresses, targetRef } of slice.endpoints.filter(isReady)) {
      for (const address of addresses) {
        keys.add(`${address}/${targetRef?.name ?? ''}`);
        for (const port of ports) keys.add(`${address} ${port}`);
      }
    }
    this.#keys.set(slice, keys);
    return keys;
  }
}
