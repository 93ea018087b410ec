const NOTHING: ReadonlySet<never> = new Set();

/** Sets by key. A key goes with its last value, so an index built on this leaves nothing behind. */
export class MultiMap<T> {
  readonly #sets = new Map<string, Set<T>>();

  get(key: string): ReadonlySet<T> {
    return this.#sets.get(key) ?? NOTHING;
  }

  add(key: string, value: T): void {
    const set = this.#sets.get(key);
    if (set) set.add(value);
    else this.#sets.set(key, new Set([value]));
  }

  delete(key: string, value: T): void {
    const set = this.#sets.get(key);
    if (set?.delete(value) && set.size === 0) this.#sets.delete(key);
  }

  /** The number of keys. */
  get size(): number {
    return this.#sets.size;
  }
}
