import { MultiMap } from '../../base/multi-map.ts';
import type { OwnerReference } from '../../kube/kind.ts';
import type { Stored } from '../../kube/admission/wire-objects.ts';
import { POLICY_FINALIZERS } from './deletion.ts';
import type { Registry, Target } from './registry.ts';
import type { Storage } from './storage.ts';

/**
 * Deletes objects whose owners are all gone, and carries out foreground and orphaning deletions. Like the real one,
 * it acts a moment after the change, and takes an owner of a kind that it does not know to exist.
 */
export class GarbageCollector {
  readonly #storage: Storage;
  readonly #registry: Registry;
  readonly #later: (sweep: () => void) => void;
  /** By the owner's UID. */
  readonly #dependents = new MultiMap<Stored>();
  /** By UID. */
  readonly #suspects = new Map<string, Stored>();

  constructor(storage: Storage, registry: Registry, later: (sweep: () => void) => void) {
    this.#storage = storage;
    this.#registry = registry;
    this.#later = later;
  }

  observe(before: Stored | undefined, after: Stored | undefined): void {
    if (before) {
      for (const reference of before.metadata.ownerReferences ?? []) {
        this.#dependents.delete(reference.uid, before);
        const owner = this.#owner(before, reference);
        if (owner && awaits(owner, 'Foreground')) this.#suspect(owner);
      }
    }
    if (after) {
      for (const reference of after.metadata.ownerReferences ?? []) {
        this.#dependents.add(reference.uid, after);
        if (!this.#holds(after, reference)) this.#suspect(after);
      }
      if (awaits(after, 'Foreground') || awaits(after, 'Orphan')) this.#suspect(after);
    }
    if (before && (!after || awaits(after, 'Foreground'))) {
      for (const dependent of this.#dependentsOf(before)) this.#suspect(dependent);
    }
  }

  #suspect(object: Stored): void {
    if (this.#suspects.size === 0) this.#later(() => this.#sweep());
    this.#suspects.set(object.metadata.uid, object);
  }

  #sweep(): void {
    const suspects = [...this.#suspects.values()];
    this.#suspects.clear();
    for (const suspect of suspects) {
      const { table, namespace, name } = this.#target(suspect);
      const object = table.get(namespace, name);
      if (object?.metadata.deletionTimestamp) this.#finalize(object);
      else if (object) this.#collect(object);
    }
  }

  #collect(object: Stored): void {
    const references = object.metadata.ownerReferences ?? [];
    const holding = references.filter((reference) => this.#holds(object, reference));
    if (holding.length === references.length) return;
    if (holding.length > 0) return this.#edit(object, { ownerReferences: holding });
    const awaited = references.some((reference) => this.#owner(object, reference));
    const cascades = awaited && this.#dependents.get(object.metadata.uid).size > 0;
    this.#registry.delete(this.#target(object), cascades ? { propagationPolicy: 'Foreground' } : {});
  }

  #finalize(owner: Stored): void {
    const { uid, finalizers } = owner.metadata;
    const release = (finalizer: string): void =>
      this.#edit(owner, { finalizers: finalizers?.filter((f) => f !== finalizer) });
    const blocks = ({ metadata }: Stored): boolean =>
      Boolean(metadata.ownerReferences?.some((reference) => reference.uid === uid && reference.blockOwnerDeletion));
    if (awaits(owner, 'Orphan')) {
      for (const dependent of this.#dependentsOf(owner)) {
        this.#edit(dependent, {
          ownerReferences: dependent.metadata.ownerReferences?.filter((each) => each.uid !== uid),
        });
      }
      release(POLICY_FINALIZERS.Orphan);
    } else if (awaits(owner, 'Foreground') && !this.#dependentsOf(owner).some(blocks)) {
      release(POLICY_FINALIZERS.Foreground);
    }
  }

  /** Whether the reference keeps the dependent alive. */
  #holds(dependent: Stored, reference: OwnerReference): boolean {
    const rules = this.#storage.find(reference.kind, reference.apiVersion)?.rules;
    if (!rules || (rules.namespaced && !dependent.metadata.namespace)) return true;
    const owner = this.#owner(dependent, reference);
    return owner !== undefined && !awaits(owner, 'Foreground');
  }

  #owner(dependent: Stored, { apiVersion, kind, name, uid }: OwnerReference): Stored | undefined {
    const table = this.#storage.find(kind, apiVersion);
    const owner = table?.get(table.rules.namespaced ? (dependent.metadata.namespace ?? '') : '', name);
    return owner?.metadata.uid === uid ? owner : undefined;
  }

  #dependentsOf(owner: Stored): Stored[] {
    return [...this.#dependents.get(owner.metadata.uid)];
  }

  #edit(object: Stored, metadata: Partial<Stored['metadata']>): void {
    this.#registry.patch(this.#target(object), { metadata });
  }

  #target({ apiVersion, kind, metadata: { namespace = '', name } }: Stored): Target {
    return { table: this.#storage.require(kind, apiVersion), namespace, name, part: 'all' };
  }
}

function awaits({ metadata }: Stored, policy: keyof typeof POLICY_FINALIZERS): boolean {
  return Boolean(metadata.deletionTimestamp && metadata.finalizers?.includes(POLICY_FINALIZERS[policy]));
}
