const costOf = (key: string): number => key.length + 64;

/** A map that forgets its least recently used entries, in batches, so that it never outgrows its budget. */
export class BoundedCache<V> {
  readonly #half: number;
  #recent = new Map<string, V>();
  #older = new Map<string, V>();
  #spent = 0;

  /** An entry costs its key's length plus 64, so values should be of a size with their keys. */
  constructor(budget: number) {
    this.#half = budget / 2;
  }

  get(key: string): V | undefined {
    const recent = this.#recent.get(key);
    if (recent !== undefined) return recent;
    const older = this.#older.get(key);
    return older === undefined ? undefined : this.add(key, older);
  }

  delete(key: string): void {
    if (this.#recent.delete(key)) this.#spent -= costOf(key);
    this.#older.delete(key);
  }

  /** For a key that `get` did not find. Returns the value. */
  add(key: string, value: V): V {
    const cost = costOf(key);
    if (cost > this.#half) return value;
    if (this.#spent + cost > this.#half) {
      this.#older = this.#recent;
      this.#recent = new Map();
      this.#spent = 0;
    }
    this.#spent += cost;
    this.#recent.set(key, value);
    return value;
  }
}
