import type { Kind, View } from '../../kube/kind.ts';
import type { Store, StoreListener } from '../../kube/store.ts';
import type { Clock } from '../../base/clock.ts';
import { SelectorIndex } from './selector-index.ts';

/** Carries cache events to the actors that they concern. Its indexes are built on first use and shared by all types. */
export class Router {
  readonly clock: Clock;
  readonly storeOf: <V extends View>(kind: Kind<V>) => Store<V>;
  /** How many inputs of actors are bound. */
  bindings = 0;
  /** The change that its listeners are hearing of now. */
  routing: { readonly kind: Kind; readonly object: View } | undefined;
  readonly #shared = new Map<object, unknown>();
  readonly #cleanUps: (() => void)[] = [];
  readonly #onError: (thrown: unknown) => void;
  #onChange: (() => void) | undefined;

  /** `onError` is told what a listener throws, so that one type's input cannot disturb a cache. */
  constructor(storeOf: Router['storeOf'], clock: Clock, onError: (thrown: unknown) => void) {
    this.#onError = onError;
    this.storeOf = storeOf;
    this.clock = clock;
  }

  /** What all actors share for one input, kind or store, made on first use. */
  shared<T>(key: object, create: () => T): T {
    if (!this.#shared.has(key)) this.#shared.set(key, create());
    return this.#shared.get(key) as T;
  }

  selectorsOf<V extends View>(kind: Kind<V>): SelectorIndex<V> {
    return this.shared(this.storeOf(kind), () => {
      const index = new SelectorIndex(this.storeOf(kind));
      this.listen(kind, (before, after) => index.update(before, after));
      return index;
    });
  }

  /** Listens to a cache until the runtime stops. */
  listen<V extends View>(kind: Kind<V>, listener: StoreListener<V>): void {
    const route: StoreListener<V> = (before, after) => {
      this.#onChange?.();
      this.routing = { kind, object: (after ?? before) as V };
      try {
        listener(before, after);
      } finally {
        this.routing = undefined;
      }
    };
    this.onStop(this.storeOf(kind).subscribe(this.guarded(route)));
  }

  /** A type's function, for use where all actors share the outcome: what it throws is reported, and gives undefined. */
  guarded<Args extends unknown[], Result>(call: (...args: Args) => Result): (...args: Args) => Result | undefined {
    return (...args) => {
      try {
        return call(...args);
      } catch (thrown) {
        this.#onError(thrown);
        return undefined;
      }
    };
  }

  onStop(cleanUp: () => void): void {
    this.#cleanUps.push(cleanUp);
  }

  /** The bindings that are not released, and the label keys that are indexed for them. */
  get entries(): number {
    const indexes = [...this.#shared.values()].filter((it) => it instanceof SelectorIndex);
    return indexes.reduce((sum, { size }) => sum + size, this.bindings);
  }

  /** Calls back for each change that it routes, and returns the way to stop. */
  start(onChange: () => void): () => void {
    this.#onChange = onChange;
    return () => this.stop();
  }

  stop(): void {
    for (const cleanUp of this.#cleanUps.splice(0)) cleanUp();
  }
}
