import { type Labels, labelOf } from '../../base/labels.ts';
import { MultiMap } from '../../base/multi-map.ts';

/** Items by their labels. A key is indexed when it is first asked for. */
export class LabelIndex<T> {
  readonly all: readonly T[];
  readonly #labelsOf: (item: T) => Labels;
  readonly #byKey = new Map<string, MultiMap<T>>();

  constructor(all: readonly T[], labelsOf: (item: T) => Labels) {
    this.all = all;
    this.#labelsOf = labelsOf;
  }

  having(key: string, value: string): ReadonlySet<T> {
    let byValue = this.#byKey.get(key);
    if (!byValue) {
      this.#byKey.set(key, (byValue = new MultiMap()));
      for (const item of this.all) {
        const own = labelOf(this.#labelsOf(item), key);
        if (own !== undefined) byValue.add(own, item);
      }
    }
    return byValue.get(value);
  }

  /** Those with the rarest of the pairs, and so among them all that have every pair. */
  candidates(pairs: readonly (readonly [key: string, value: string])[]): readonly T[] {
    const [rarest] = pairs.map((pair) => this.having(...pair)).sort((a, b) => a.size - b.size);
    return rarest ? [...rarest] : this.all;
  }
}
