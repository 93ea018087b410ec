import { objectKey } from '../kube/kind.ts';
import { isAtLeast } from '../kube/resource-version.ts';
import { type ApiObject, keyOf } from './api-object.ts';
import { serviceKeyOf } from './service-controller-key.ts';

export interface EndpointSliceTrackerOptions {
  /** How long a cache that lacks a write counts as stale. Default: 10,000. */
  readonly patienceMs?: number;
  /** Monotonic milliseconds. Default: `performance.now`. */
  readonly now?: () => number;
}

interface Entry {
  /** Of the write's reply, or of the version that was deleted. */
  readonly resourceVersion: string;
  readonly deleted: boolean;
  /** Until when the cache may lack the write; past once it has shown it. */
  awaitedUntil: number;
}

/** One Reconciler's writes, to tell their echoes from outside edits, and a cache that lacks them from a current one. */
export class EndpointSliceTracker {
  /** By Service, then by the slice's UID. */
  readonly #services = new Map<string, Map<string, Entry>>();
  readonly #patienceMs: number;
  readonly #now: () => number;

  constructor({ patienceMs = 10_000, now = () => performance.now() }: EndpointSliceTrackerOptions = {}) {
    this.#patienceMs = patienceMs;
    this.#now = now;
  }

  /** Records the reply to a create or an update. */
  update(slice: ApiObject): void {
    this.#record(slice, false);
  }

  /** Records a delete. */
  expectDeletion(slice: ApiObject): void {
    this.#record(slice, true);
  }

  has(slice: ApiObject): boolean {
    return this.#entryOf(slice) !== undefined;
  }

  /** For a slice's add or update event: false if it is no newer than our own write. */
  shouldSync(slice: ApiObject): boolean {
    const entry = this.#entryOf(slice);
    if (!entry || entry.deleted) return true;
    if (isShown(entry, slice)) entry.awaitedUntil = -Infinity;
    return !isAtLeast(entry.resourceVersion, versionOf(slice));
  }

  /** For a slice's delete event: forgets the slice, and returns whether we deleted it. If not, reconcile its Service. */
  handleDeletion(slice: ApiObject): boolean {
    const expected = this.#entryOf(slice)?.deleted ?? false;
    this.#forget(serviceKeyOf(slice) ?? '', uidOf(slice));
    return expected;
  }

  /** Whether the Service's cached slices lack one of our writes. No write is waited for longer than the patience. */
  staleSlices(service: ApiObject, slices: readonly ApiObject[]): boolean {
    const key = keyOf(service);
    const cached = new Map(slices.map((slice) => [uidOf(slice), slice]));
    let stale = false;
    for (const [uid, entry] of this.#services.get(key) ?? []) {
      const slice = cached.get(uid);
      // A deleted slice may be absent only because the cache has not even seen it arrive.
      if (slice && isShown(entry, slice)) entry.awaitedUntil = -Infinity;
      if (this.#now() < entry.awaitedUntil) stale ||= slice !== undefined || !entry.deleted;
      else if (!slice) this.#forget(key, uid);
    }
    return stale;
  }

  deleteService(namespace: string, name: string): void {
    this.#services.delete(objectKey(namespace, name));
  }

  #record(slice: ApiObject, deleted: boolean): void {
    const key = serviceKeyOf(slice);
    if (!key) return;
    const entry = { resourceVersion: versionOf(slice), deleted, awaitedUntil: this.#now() + this.#patienceMs };
    this.#services.set(key, (this.#services.get(key) ?? new Map<string, Entry>()).set(uidOf(slice), entry));
  }

  #entryOf(slice: ApiObject): Entry | undefined {
    return this.#services.get(serviceKeyOf(slice) ?? '')?.get(uidOf(slice));
  }

  #forget(key: string, uid: string): void {
    const entries = this.#services.get(key);
    entries?.delete(uid);
    if (entries?.size === 0) this.#services.delete(key);
  }
}

/** A delete shows in a slice that is still there, held by a finalizer, as a later version. */
function isShown({ resourceVersion, deleted }: Entry, slice: ApiObject): boolean {
  return deleted ? !isAtLeast(resourceVersion, versionOf(slice)) : isAtLeast(versionOf(slice), resourceVersion);
}

function uidOf({ metadata }: ApiObject): string {
  return metadata?.uid ?? '';
}

function versionOf({ metadata }: ApiObject): string {
  return metadata?.resourceVersion ?? '';
}
