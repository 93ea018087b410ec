/** An arrival has no `before`, and a departure no `after`. */
type KeyedListener<T> = (key: string, before: T | undefined, after: T | undefined) => void;

/** A Map that tells its followers of each change, so that what is built from it need never be built again. */
export class Keyed<T> extends Map<string, T> {
  #listeners: KeyedListener<unknown>[] = [];

  // oxlint-disable-next-line no-useless-constructor -- Map's own would call `set` before the listeners exist
  constructor() {
    super();
  }

  /** Tells of every entry now, and of every `set` and `delete` from then on. Returns the way to stop. */
  follow(listener: KeyedListener<T>): () => void {
    for (const [key, value] of this) listener(key, undefined, value);
    this.#listeners = this.#listeners.concat(listener as KeyedListener<unknown>);
    return () => void (this.#listeners = this.#listeners.filter((other) => other !== listener));
  }

  override set(key: string, value: T): this {
    const before = this.get(key);
    super.set(key, value);
    for (const listener of this.#listeners) listener(key, before, value);
    return this;
  }

  override delete(key: string): boolean {
    const before = this.get(key);
    if (!super.delete(key)) return false;
    for (const listener of this.#listeners) listener(key, before, undefined);
    return true;
  }

  override clear(): void {
    for (const key of this.keys()) this.delete(key);
  }
}
