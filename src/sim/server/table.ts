import { objectKey } from '../../kube/kind.ts';
import type { KindRules } from '../../kube/admission/kind-rules.ts';
import type { Stored } from '../../kube/admission/wire-objects.ts';
import { StatusError } from '../../kube/admission/status-error.ts';

/** A creation has no `before` and a deletion no `after`. */
export interface Change {
  readonly version: number;
  readonly before: Stored | undefined;
  readonly after: Stored | undefined;
}

export function keyOf({ metadata }: Stored): string {
  return objectKey(metadata.namespace ?? '', metadata.name);
}

/** The objects of one kind, and their recent changes. Stored objects are shared, so nobody changes one. */
export class Table {
  readonly rules: KindRules;
  readonly watchers = new Set<(change: Change) => void>();
  readonly #namespaces = new Map<string, Map<string, Stored>>();
  readonly #historyLimit: number;
  #history: Change[] = [];
  /** The history holds every change after this version. */
  #horizon = 0;

  constructor(rules: KindRules, historyLimit: number) {
    this.rules = rules;
    this.#historyLimit = historyLimit;
  }

  get(namespace: string, name: string): Stored | undefined {
    return this.#namespaces.get(namespace)?.get(name);
  }

  /** Throws 404. */
  require(namespace: string, name: string): Stored {
    const object = this.get(namespace, name);
    if (!object) throw StatusError.notFound(this.rules, name);
    return object;
  }

  /** The objects of one namespace, or of all for `''`, in key order: as they are, or as they were at a version. */
  list(namespace: string, version?: number): Stored[] {
    const objects = new Map<string, Stored | undefined>();
    for (const byName of namespace === '' ? this.#namespaces.values() : [this.#namespaces.get(namespace)]) {
      for (const object of byName?.values() ?? []) objects.set(keyOf(object), object);
    }
    for (const { before, after } of version === undefined ? [] : this.changesAfter(version).reverse()) {
      const object = before ?? after;
      if (object && (namespace === '' || object.metadata.namespace === namespace)) objects.set(keyOf(object), before);
    }
    return [...objects.keys()].sort().flatMap((key) => objects.get(key) ?? []);
  }

  /** Throws 410 if a change after this version is forgotten. */
  assertRemembers(version: number): void {
    if (version < this.#horizon) throw StatusError.expired(version, this.#horizon);
  }

  /** Oldest first. Throws 410. */
  changesAfter(version: number): Change[] {
    this.assertRemembers(version);
    return this.#history.slice(this.#history.findLastIndex((change) => change.version <= version) + 1);
  }

  record(change: Change): void {
    const { before, after } = change;
    const { namespace = '', name = '' } = (after ?? before)?.metadata ?? {};
    const objects = this.#namespaces.get(namespace) ?? new Map<string, Stored>();
    if (after) objects.set(name, after);
    else objects.delete(name);
    if (objects.size > 0) this.#namespaces.set(namespace, objects);
    else this.#namespaces.delete(namespace);
    this.rules.track?.(before, after);
    this.#history.push(change);
    // Trimming in batches keeps the cost per change constant.
    if (this.#history.length >= 2 * this.#historyLimit)
      this.compact(this.#history.at(-this.#historyLimit - 1)?.version ?? 0);
    for (const watcher of this.watchers) watcher(change);
  }

  /** Forgets the changes up to a version. */
  compact(version: number): void {
    this.#history = this.changesAfter(version);
    this.#horizon = version;
  }
}
