import { freezeView } from './freeze-view.ts';
import type { Kind, View } from './kind.ts';
import { newestOf } from './resource-version.ts';

/** A creation has no `before` and a deletion no `after`. A re-creation is a deletion, then a creation. */
export type StoreListener<V> = (before: V | undefined, after: V | undefined) => void;

const NOTHING: ReadonlyMap<string, never> = new Map<string, never>();

/** The cached views of one kind. Informers fill it: one for all namespaces (scope `''`), or one for each. */
export class Store<V extends View = View> {
  readonly kind: Kind<V>;
  readonly #namespaces = new Map<string, Map<string, V>>();
  readonly #versions = new Map<string, string>();
  readonly #listeners = new Set<StoreListener<View>>();
  #freezes = false;

  constructor(kind: Kind<V>) {
    this.kind = kind;
  }

  get(namespace: string, name: string): V | undefined {
    return this.#namespaces.get(namespace)?.get(name);
  }

  /** The namespace's objects by name. */
  in(namespace: string): ReadonlyMap<string, V> {
    return this.#namespaces.get(namespace) ?? NOTHING;
  }

  *all(): Generator<V> {
    for (const objects of this.#namespaces.values()) yield* objects.values();
  }

  /** Those that have objects. */
  get namespaces(): string[] {
    return [...this.#namespaces.keys()];
  }

  get size(): number {
    let size = 0;
    for (const objects of this.#namespaces.values()) size += objects.size;
    return size;
  }

  /** The resourceVersion up to which every change in the namespace has been applied; empty before the first list, and after a rewind. */
  versionOf(namespace: string): string {
    return this.#versions.get(namespace) ?? this.#versions.get('') ?? '';
  }

  /** The highest `versionOf` any namespace. */
  get newestVersion(): string {
    return newestOf(this.#versions.values());
  }

  /** Listeners run in the order of subscription, after the store has changed. They must not throw. */
  subscribe(listener: StoreListener<V>): () => void {
    const added = listener as StoreListener<View>;
    this.#listeners.add(added);
    return () => void this.#listeners.delete(added);
  }

  /** Freezes its views, now and from now on, for a reader that might change them. */
  freeze(): void {
    this.#freezes = true;
    for (const view of this.all()) freezeView(view);
  }

  /** Records how far a scope's informer has come. */
  advance(scope: string, resourceVersion: string): void {
    this.#versions.set(scope, resourceVersion);
  }

  put(view: V): void {
    const { namespace, name, uid, resourceVersion } = view.metadata;
    let before = this.get(namespace, name);
    if (before && before.metadata.uid !== uid) {
      this.remove(namespace, name);
      before = undefined;
    }
    if (before && (before.metadata.resourceVersion === resourceVersion || this.kind.same?.(before, view))) {
      // Keeping the old view keeps its strings shared with whatever was derived from it.
      (before.metadata as { resourceVersion: string }).resourceVersion = resourceVersion;
      return;
    }
    if (this.#freezes) freezeView(view);
    const objects = this.#namespaces.get(namespace);
    if (objects) objects.set(name, view);
    else this.#namespaces.set(namespace, new Map([[name, view]]));
    for (const listener of this.#listeners) listener(before, view);
  }

  remove(namespace: string, name: string): void {
    const objects = this.#namespaces.get(namespace);
    const before = objects?.get(name);
    if (!objects || !before) return;
    objects.delete(name);
    if (objects.size === 0) this.#namespaces.delete(namespace);
    for (const listener of this.#listeners) listener(before, undefined);
  }
}
