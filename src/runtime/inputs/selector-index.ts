import type { Labels, View } from '../../kube/kind.ts';
import type { Store } from '../../kube/store.ts';
import { labelOf } from '../../base/labels.ts';
import { MultiMap } from '../../base/multi-map.ts';

type Choice = readonly [key: string, values: readonly string[]];

export interface Selector {
  /** Every match has one of the values for each of these keys. Without any, each object of the namespace is tested. */
  readonly choices: readonly Choice[];
  matches(labels: Labels): boolean;
}

export interface Subscriber<V> {
  /** Or `EVERY_NAMESPACE`. */
  readonly namespace: string;
  readonly selector: Selector;
  /** The input that subscribed. */
  readonly origin: object;
  notify(object: V): void;
}

export interface Subscription<V> {
  matching(): V[];
  cancel(): void;
}

/** Both sides of one label key, by value. */
interface KeyIndex<V> {
  readonly subscribers: MultiMap<Subscriber<V>>;
  readonly objects: MultiMap<V>;
}

export const EVERY_NAMESPACE = '*';

/** The key and the value that every object is taken to have, for selectors without a choice. */
const ANY = '';

/**
 * Matches selectors and objects in both directions without scanning either. Each selector is filed under one of its
 * choices, and objects are indexed by those keys alone.
 */
export class SelectorIndex<V extends View> {
  readonly #store: Store<V>;
  readonly #namespaces = new Map<string, Map<string, KeyIndex<V>>>();

  constructor(store: Store<V>) {
    this.#store = store;
  }

  /** The label keys in use, over all namespaces. */
  get size(): number {
    return [...this.#namespaces.values()].reduce((size, keys) => size + keys.size, 0);
  }

  subscribe(subscriber: Subscriber<V>): Subscription<V> {
    const { namespace, selector } = subscriber;
    const keys = this.#namespaces.get(namespace) ?? new Map<string, KeyIndex<V>>();
    const [key, values] = rarest(selector.choices, keys);
    const index = keys.get(key) ?? this.#build(namespace, key);
    this.#namespaces.set(namespace, keys.set(key, index));
    for (const value of values) index.subscribers.add(value, subscriber);
    return {
      matching: () =>
        values
          .flatMap((value) => [...index.objects.get(value)])
          .filter(({ metadata }) => selector.matches(metadata.labels)),
      cancel: () => {
        for (const value of values) index.subscribers.delete(value, subscriber);
        if (index.subscribers.size === 0) keys.delete(key);
        if (keys.size === 0) this.#namespaces.delete(namespace);
      },
    };
  }

  /** Follows a change in the store, and tells those who select either version. */
  update(before: V | undefined, after: V | undefined): void {
    if (before) {
      this.#visit(before, (index, value) => {
        index.objects.delete(value, before);
        if (before.metadata.labels !== after?.metadata.labels) notify(index, value, before);
      });
    }
    if (after) {
      this.#visit(after, (index, value) => {
        index.objects.add(value, after);
        notify(index, value, after);
      });
    }
  }

  /** Reports the object as changed to those who select it through one input. */
  touch(object: V, origin: object): void {
    this.#visit(object, (index, value) => notify(index, value, object, origin));
  }

  #visit({ metadata: { namespace, labels } }: V, visit: (index: KeyIndex<V>, value: string) => void): void {
    for (const keys of [this.#namespaces.get(namespace), this.#namespaces.get(EVERY_NAMESPACE)]) {
      if (!keys) continue;
      const unfiled = keys.get(ANY);
      if (unfiled) visit(unfiled, ANY);
      for (const key in labels) {
        const index = keys.get(key);
        if (index) visit(index, labels[key] ?? '');
      }
    }
  }

  #build(namespace: string, key: string): KeyIndex<V> {
    const objects = new MultiMap<V>();
    for (const object of namespace === EVERY_NAMESPACE ? this.#store.all() : this.#store.in(namespace).values()) {
      const value = key === ANY ? ANY : labelOf(object.metadata.labels, key);
      if (value !== undefined) objects.add(value, object);
    }
    return { subscribers: new MultiMap(), objects };
  }
}

function notify<V extends View>(index: KeyIndex<V>, value: string, object: V, origin?: object): void {
  for (const subscriber of index.subscribers.get(value)) {
    if (origin && subscriber.origin !== origin) continue;
    if (subscriber.selector.matches(object.metadata.labels)) subscriber.notify(object);
  }
}

/** The choice that the fewest selectors are filed under, so that a label common to all of them does not collect them. */
function rarest<V>(choices: readonly Choice[], keys: ReadonlyMap<string, KeyIndex<V>>): Choice {
  const load = ([key, values]: Choice): number =>
    values.reduce((sum, value) => sum + (keys.get(key)?.subscribers.get(value).size ?? 0.5), 0);
  return choices.toSorted((a, b) => load(a) - load(b))[0] ?? [ANY, [ANY]];
}
