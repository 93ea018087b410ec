import { type Backoff, backoffDelay } from '../base/backoff.ts';
import { type Clock, type Random, sleep } from '../base/clock.ts';
import { failureOf } from './api-call.ts';
import type { ApiClient } from './api-client.ts';
import { ApiError } from './api-error.ts';
import type { View } from './kind.ts';
import { isAtLeast } from './resource-version.ts';
import type { Store } from './store.ts';
import type { WatchEvent } from './wire/codec.ts';
import { DecodeError } from './wire/decode-error.ts';

export interface InformerStatus {
  /** `retrying` lasts from a failure until a request succeeds. */
  readonly phase: 'listing' | 'watching' | 'retrying' | 'stopped';
  /** The first list is complete. It stays true. */
  readonly synced: boolean;
  /** The failure, while `retrying`. A repeat with the same message is no change of status. */
  readonly error?: Error;
}

export interface InformerOptions<V extends View> {
  readonly client: ApiClient;
  readonly store: Store<V>;
  /** Empty for all. Ignored for a cluster-scoped kind. */
  readonly namespace: string;
  readonly fieldSelector?: string;
  /** The first attempt to list accepts the server's cache, which spares etcd and may be a moment behind. */
  readonly startsFromCache?: boolean;
  readonly clock: Clock;
  readonly random: Random;
  /** Called on every change of status. It must not throw. */
  onStatus(status: InformerStatus): void;
  /** The server's versions have gone back, as after a restore of etcd. It must not throw. */
  onRewind?(): void;
}

const RECONNECT: Backoff = { firstMs: 200, maxMs: 10_000 };
/** A watch that lasted this long was healthy: reopening it at once cannot be a hot loop. */
const HEALTHY_MS = 10_000;
/** Watches last between this and twice this, so that they do not all end together. */
const WATCH_SECONDS = 300;
/** After this many bad streams in a row from one version, only a list gets past the spot. */
const BAD_STREAMS = 3;
/** How long a watch that follows a failure or a silence may bring nothing before the server is asked for its version. */
const QUIET_MS = 5000;

/**
 * Keeps one scope of a store equal to the server's: it lists, then watches, and never gives up. The store's version
 * moves before a watch event is applied but after a list is. It goes back only if the server's does.
 */
export class Informer<V extends View = View> {
  readonly #options: InformerOptions<V>;
  readonly #scope: string;
  #status: InformerStatus = { phase: 'stopped', synced: false };
  #lastHeardAt: number;
  #running: AbortController | undefined;
  /** Where the next watch starts; empty when a list must come first. */
  #cursor = '';
  #lastChange = '';
  #hasAsked = false;
  #failures = 0;
  #badStreams = 0;
  /** The server has shown that it has the cursor's version, and no watch has failed or stayed empty since. */
  #vouchedFor = false;

  constructor(options: InformerOptions<V>) {
    this.#options = options;
    this.#scope = options.store.kind.namespaced ? options.namespace : '';
    this.#lastHeardAt = options.clock.monotonic();
  }

  get status(): InformerStatus {
    return this.#status;
  }

  /** `clock.monotonic()` of the last event, bookmark, page or accepted watch; before those, of the construction. */
  get lastHeardAt(): number {
    return this.#lastHeardAt;
  }

  /** The resourceVersion up to which it has seen every change; empty while a list is due. */
  get position(): string {
    return this.#cursor;
  }

  /** The resourceVersion of the last change that it saw, which any other watch of the scope will reach too. */
  get lastChange(): string {
    return this.#lastChange;
  }

  /** Does nothing while running. After `stop` it starts again with a list. */
  start(): void {
    if (this.#running) return;
    this.#running = new AbortController();
    this.#cursor = '';
    this.#failures = 0;
    void this.#run(this.#running.signal);
  }

  /** Once this returns, the store is left alone, and no timer or request remains. */
  stop(): void {
    this.#running?.abort();
    this.#running = undefined;
    this.#report('stopped');
  }

  /** Gives up its place in the server's history, and lists again if it runs. The store keeps its objects until then. */
  relist(): void {
    this.#options.store.advance(this.#scope, '');
    if (!this.#running) return;
    this.#running.abort();
    this.#running = undefined;
    this.start();
  }

  async #run(signal: AbortSignal): Promise<void> {
    const { clock, random } = this.#options;
    while (!signal.aborted) {
      let askedMs = 0;
      try {
        if (this.#cursor === '') await this.#list(signal);
        if (await this.#watch(signal)) continue;
      } catch (thrown) {
        const error = await this.#clarify(thrown, signal);
        if (signal.aborted) return;
        if (!(error instanceof DecodeError)) this.#vouchedFor = false;
        this.#recover(error instanceof Error ? error : new Error(String(error)));
        if (error instanceof ApiError) askedMs = error.retryAfterMs ?? 0;
      }
      if (!signal.aborted) await sleep(clock, askedMs + backoffDelay(RECONNECT, ++this.#failures, random), signal);
    }
  }

  async #list(signal: AbortSignal): Promise<void> {
    const { client, store, fieldSelector } = this.#options;
    let newest = '';
    if (this.#status.phase === 'stopped') this.#report('listing');
    let unlisted = new Set<V | undefined>();
    const onItems = (items: V[], first: boolean): void => {
      this.#hear();
      this.#report('listing');
      if (first) unlisted = new Set(this.#scope === '' ? store.all() : store.in(this.#scope).values());
      for (const view of items) {
        signal.throwIfAborted();
        if (unlisted.size > 0) unlisted.delete(store.get(view.metadata.namespace, view.metadata.name));
        if (isAtLeast(view.metadata.resourceVersion, newest)) newest = view.metadata.resourceVersion;
        store.put(view);
      }
    };
    const cached = this.#options.startsFromCache && !this.#hasAsked;
    this.#hasAsked = true;
    const query = { namespace: this.#scope, fieldSelector, cached };
    const resourceVersion = await client.scan(store.kind, query, onItems, signal);
    for (const view of unlisted) {
      if (view && !signal.aborted) store.remove(view.metadata.namespace, view.metadata.name);
    }
    signal.throwIfAborted();
    if (!isAtLeast(resourceVersion, store.versionOf(this.#scope))) this.#rewind();
    signal.throwIfAborted();
    this.#lastChange = newest;
    this.#advance(resourceVersion);
    this.#report('listing', true);
  }

  /** Resolves with whether the watch was healthy. */
  async #watch(signal: AbortSignal): Promise<boolean> {
    const { client, store, clock, random } = this.#options;
    let openedAt = Number.POSITIVE_INFINITY;
    const healthy = (): boolean => clock.monotonic() - openedAt >= HEALTHY_MS;
    const [from, ended] = [this.#cursor, new AbortController()];
    let empty = true;
    try {
      await client.watch(store.kind, {
        namespace: this.#scope,
        fieldSelector: this.#options.fieldSelector,
        resourceVersion: this.#cursor,
        timeoutSeconds: Math.floor(WATCH_SECONDS * (1 + random())),
        signal,
        onOpen: () => {
          openedAt = this.#hear();
          if (!this.#vouchedFor) void this.#checkHistory(from, ended.signal);
          this.#report('watching');
        },
        onEvent: (event) => {
          empty = false;
          this.#apply(event);
        },
      });
      if (empty && !signal.aborted) this.#vouchedFor = false;
      return healthy();
    } finally {
      ended.abort();
      if (healthy()) this.#failures = 0;
    }
  }

  /** The server accepts a watch from a version that it has not reached, and then sends nothing, not even a bookmark. */
  async #checkHistory(from: string, signal: AbortSignal): Promise<void> {
    const { client, store, clock, fieldSelector } = this.#options;
    await sleep(clock, QUIET_MS, signal);
    if (signal.aborted || this.#vouchedFor) return;
    // After a failure here, the watch ends in silence and the next one asks again.
    const version = await client
      .version(store.kind, { namespace: this.#scope, fieldSelector }, signal)
      .catch(() => from);
    if (!signal.aborted && !isAtLeast(version, from)) this.#rewind();
  }

  #rewind(): void {
    this.relist();
    this.#options.onRewind?.();
  }

  #apply(event: WatchEvent<V>): void {
    const { store } = this.#options;
    this.#hear();
    if (event.resourceVersion !== this.#cursor) this.#failures = 0;
    this.#advance(event.resourceVersion);
    if (event.type !== 'BOOKMARK') this.#lastChange = event.resourceVersion;
    if (event.type === 'DELETED') store.remove(event.view.metadata.namespace, event.view.metadata.name);
    else if (event.type !== 'BOOKMARK') store.put(event.view);
  }

  #advance(resourceVersion: string): void {
    const { store } = this.#options;
    if (resourceVersion !== this.#cursor) this.#badStreams = 0;
    this.#cursor = resourceVersion;
    this.#vouchedFor = true;
    if (isAtLeast(resourceVersion, store.versionOf(this.#scope))) store.advance(this.#scope, resourceVersion);
  }

  /** The server checks rights first, so it also answers 403 for a kind that it does not have. */
  async #clarify(thrown: unknown, signal: AbortSignal): Promise<unknown> {
    const { client, store } = this.#options;
    const mayBeAbsent = store.kind.emptyIfUnserved ?? !/^(v1$|[a-z]+\/|.*\.k8s\.io\/)/.test(store.kind.apiVersion);
    if (!mayBeAbsent || !(thrown instanceof ApiError) || thrown.status !== 403) return thrown;
    if (await client.serves(store.kind, signal).catch(() => true)) return thrown;
    const call = { verb: 'list', resource: store.kind, namespace: this.#scope } as const;
    return new ApiError(failureOf(call, 'the cluster does not serve this kind; install its CRD'), { status: 404 });
  }

  #recover(error: Error): void {
    const status = error instanceof ApiError ? error.status : 0;
    if (status === 404 && this.#options.store.kind.emptyIfUnserved && this.#cursor === '') {
      // Asking again and again stands in for a watch.
      this.#hear();
      return this.#report('watching', true);
    }
    // Outliving the server's history is routine, and so no failure to report.
    const expired = this.#cursor !== '' && status === 410;
    const otherHistory = status === 404 || (error instanceof ApiError && error.hasCause('ResourceVersionTooLarge'));
    const badStream = error instanceof DecodeError || status === 400 || status === 422 || status === 500;
    if (expired || otherHistory || (badStream && ++this.#badStreams >= BAD_STREAMS)) this.#cursor = '';
    if (expired) this.#report('listing');
    else this.#report('retrying', this.#status.synced, error);
  }

  #hear(): number {
    this.#lastHeardAt = this.#options.clock.monotonic();
    return this.#lastHeardAt;
  }

  #report(phase: InformerStatus['phase'], synced = this.#status.synced, error?: Error): void {
    const last = this.#status;
    if (last.phase === phase && last.synced === synced && last.error?.message === error?.message) return;
    this.#status = error ? { phase, synced, error } : { phase, synced };
    this.#options.onStatus(this.#status);
  }
}
