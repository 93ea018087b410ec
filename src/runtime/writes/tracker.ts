import { objectKey, type View } from '../../kube/kind.ts';
import { isAtLeast } from '../../kube/resource-version.ts';

/** What is known of an object that the cache does not show yet. */
export interface Expectation<V> {
  readonly namespace: string;
  readonly name: string;
  /** Undefined if it is gone. */
  readonly object: V | undefined;
  /** The object's last known resourceVersion. */
  readonly version: string;
  /** For one that is gone: cached versions up to this one are from before that. */
  readonly goneAfter: string;
  /** When this was learnt, in monotonic time. */
  readonly since: number;
}

/** The server has refused a write, and asked for a wait. While that lasts, the next of its verb gets the same answer. */
export interface Pause {
  readonly error: Error;
  readonly until: number;
  /** It ends early once the writer has made more writes than this, for any actor. */
  readonly madeAtMost: number;
}

/**
 * One actor's objects of one kind: the cache, overlaid with the actor's own writes and live reads until the cache has
 * caught up. It compares resourceVersions, so events and replies may come in any order, or not at all.
 */
export class Tracker<V extends View = View> {
  /** A write had an unknown or surprising result, so only a live read can say what exists. */
  inDoubt = false;
  /** By verb. */
  pauses: Map<string, Pause> | undefined;
  /** The writer's term in which a live read last confirmed it. */
  readInTerm = 0;
  /** The resourceVersion up to which `observe` has been told everything. */
  readonly versionIn: (namespace: string) => string;
  readonly #cached = new Map<string, V>();
  readonly #expected = new Map<string, Expectation<V>>();
  /** Keys that changed other than by our own hand. */
  readonly #news = new Set<string>();

  constructor(versionIn: (namespace: string) => string) {
    this.versionIn = versionIn;
  }

  get hasNews(): boolean {
    return this.#news.size > 0;
  }

  get isEmpty(): boolean {
    return this.#cached.size + this.#expected.size === 0 && !this.inDoubt;
  }

  get awaitsEcho(): boolean {
    return this.#expected.size > 0;
  }

  /** When the oldest write that the watch has yet to show was made; Infinity if there is none. */
  get awaitsEchoSince(): number {
    return this.expectations().reduce((min, { since }) => Math.min(min, since), Infinity);
  }

  expectations(): Expectation<V>[] {
    return [...this.#expected.values()];
  }

  /** Whether this version is one that we have ourselves written, or built on. */
  holds(given: View | undefined): boolean {
    const { uid, resourceVersion = '' } = given?.metadata ?? {};
    return this.expectations().some((it) => it.object?.metadata.uid === uid && isAtLeast(it.version, resourceVersion));
  }

  /** The objects as they are, to the best of our knowledge. */
  objects(): V[] {
    if (this.#expected.size === 0) return [...this.#cached.values()];
    const objects: V[] = [];
    for (const key of this.#keys()) {
      const object = this.#current(key);
      if (object) objects.push(object);
    }
    return objects;
  }

  /** Returns whether there was news, and starts afresh. */
  takeNews(): boolean {
    this.catchUp();
    const had = this.hasNews;
    if (had) this.#news.clear();
    return had;
  }

  /** The cache has a new version of one of our objects, or no longer has it as ours. */
  observe(namespace: string, name: string, object: V | undefined): void {
    const key = objectKey(namespace, name);
    const before = this.#current(key);
    if (object) this.#cached.set(key, object);
    else this.#cached.delete(key);
    this.#settle(key, before);
  }

  /** Drops the expectations that the cache has passed without an event for them, as in a relist. */
  catchUp(): void {
    for (const key of this.#expected.keys()) this.#settle(key, this.#current(key));
  }

  /** We wrote `object`, and this is the server's reply. */
  wrote(object: V, now: number): void {
    this.#expect(object, object, '', now);
  }

  /** We deleted exactly this version, or wrote it in such a way that it is no longer ours. */
  removed(object: V, now: number): void {
    this.#expect(object, undefined, object.metadata.resourceVersion, now);
  }

  /** A live list at `version` found exactly these objects. */
  reread(objects: readonly V[], version: string, now: number): void {
    const believed = new Map([...this.#keys()].map((key) => [key, this.#current(key)?.metadata.resourceVersion]));
    const news = [...this.#news];
    const live = new Set(objects.map(({ metadata }) => objectKey(metadata.namespace, metadata.name)));
    // The list began after every reply, so a later version is from a history that the server has lost.
    for (const [key, expected] of this.#expected) if (!isAtLeast(version, expected.version)) this.#expected.delete(key);
    for (const key of this.#keys()) {
      const known = this.#current(key) ?? this.#cached.get(key);
      if (live.has(key) || !known || !isAtLeast(version, known.metadata.resourceVersion)) continue;
      this.#expect(known, undefined, version, now);
    }
    for (const object of objects) this.#expect(object, object, '', now);
    for (const [key, expectation] of this.#expected) this.#expected.set(key, { ...expectation, since: now });
    // Unlike the reply to a write, a read may show another's doing, and explains nothing that was news before.
    for (const key of news) this.#news.add(key);
    for (const key of new Set([...believed.keys(), ...live])) {
      if (this.#current(key)?.metadata.resourceVersion !== believed.get(key)) this.#news.add(key);
    }
    this.inDoubt = false;
  }

  #expect({ metadata }: V, object: V | undefined, goneAfter: string, since: number): void {
    const { namespace, name, resourceVersion: version } = metadata;
    const key = objectKey(namespace, name);
    this.#expected.set(key, { namespace, name, object, version, goneAfter, since });
    // An event that overtook the reply was no news after all.
    this.#news.delete(key);
    this.#settle(key, object);
  }

  #settle(key: string, before: V | undefined): void {
    const expectation = this.#expected.get(key);
    if (expectation && this.#isMet(expectation, this.#cached.get(key))) this.#expected.delete(key);
    if (this.#current(key)?.metadata.resourceVersion !== before?.metadata.resourceVersion) this.#news.add(key);
  }

  #isMet({ namespace, object, version, goneAfter }: Expectation<V>, cached: V | undefined): boolean {
    const cachedVersion = cached?.metadata.resourceVersion;
    if (!object && cachedVersion) return !isAtLeast(goneAfter, cachedVersion);
    return isAtLeast(cachedVersion ?? '', version) || isAtLeast(this.versionIn(namespace), version);
  }

  #current(key: string): V | undefined {
    const expectation = this.#expected.get(key);
    return expectation ? expectation.object : this.#cached.get(key);
  }

  #keys(): Set<string> {
    return new Set([...this.#cached.keys(), ...this.#expected.keys()]);
  }
}
