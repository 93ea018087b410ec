import { LRUCache } from 'lru-cache';

/** A map that forgets its least recently used entries, so that it never outgrows its budget. */
export class BoundedCache<V extends {}> extends LRUCache<string, V> {
  /** An entry costs its key's length plus 64, so values should be of a size with their keys. */
  constructor(budget: number) {
    super({ maxSize: budget, maxEntrySize: budget / 2, sizeCalculation: (_value, key) => key.length + 64 });
  }

  /** Sets the value, and returns it. */
  add(key: string, value: V): V {
    this.set(key, value);
    return value;
  }
}
