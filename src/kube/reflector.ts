import type { Clock, Random } from '../base/clock.ts';
import { failureOf } from './api-call.ts';
import type { ApiClient } from './api-client.ts';
import { ApiError } from './api-error.ts';
import type { View } from './kind.ts';
import { isAtLeast } from './resource-version.ts';
import type { Store } from './store.ts';
import type { WatchEvent } from './wire/codec.ts';
import { DecodeError } from './wire/decode-error.ts';
import { isCustom } from './resource-name.ts';

export interface ReflectorOptions<V extends View> {
  readonly client: ApiClient;
  readonly store: Store<V>;
  /** Empty for all. Ignored for a cluster-scoped kind. */
  readonly namespace: string;
  readonly fieldSelector?: string;
  readonly clock: Clock;
  readonly random: Random;
  /** The server's versions have gone back, as after a restore of etcd. It must not throw. */
  readonly onRewind?: () => void;
}

/** What a request tells before it ends, once each: that the server accepts it, and that it was of use. */
export type Tell = (news: 'answered' | 'progressed') => void;

/** A watch that lasted this long was healthy: reopening it at once cannot be a hot loop. */
const HEALTHY_MS = 10_000;
/** Watches last between this and twice this, so that they do not all end together. */
const WATCH_SECONDS = 300;
/** After this many bad streams in a row from one version, only a list gets past the spot. */
const BAD_STREAMS = 3;

/**
 * Copies one list or watch into a store; the informer's chart decides which, and when. The store's version moves before
 * a watch event is applied but after a list is. It goes back only if the server's does.
 */
export class Reflector<V extends View = View> {
  /** The resourceVersion up to which it has seen every change, and where the next watch starts; empty while a list is due. */
  position = '';
  /** The server has shown that it has that version, and no watch has failed or stayed empty since. */
  confirmed = false;
  /** The resourceVersion of the last change that it saw, which any other watch of the scope will reach too. */
  lastChange = '';
  /** `clock.monotonic()` of the last event, bookmark, page or accepted watch; before those, of the construction. */
  lastHeardAt: number;
  readonly options: ReflectorOptions<V>;
  readonly query: { readonly namespace: string; readonly fieldSelector?: string };
  #badStreams = 0;

  constructor(options: ReflectorOptions<V>) {
    const { store, namespace, fieldSelector, clock } = (this.options = options);
    this.query = { namespace: store.kind.namespaced ? namespace : '', fieldSelector };
    this.lastHeardAt = clock.monotonic();
  }

  async list(cached: boolean, tell: Tell, signal: AbortSignal): Promise<void> {
    const { client, store, onRewind } = this.options;
    const { namespace } = this.query;
    let newest = '';
    /** By namespace, unless the store was empty. Sets of all of them would take tens of MB at once. */
    let listed: Map<string, V[]> | undefined;
    const onItems = (items: V[], first: boolean): void => {
      this.hear();
      if (first) tell('answered');
      if (first) listed = store.size > 0 ? new Map() : undefined;
      for (const view of items) {
        signal.throwIfAborted();
        if (isAtLeast(view.metadata.resourceVersion, newest)) newest = view.metadata.resourceVersion;
        store.put(view);
        if (!listed) continue;
        const { namespace: home, name } = view.metadata;
        if (!listed.has(home)) listed.set(home, []);
        listed.get(home)?.push(store.get(home, name) as V);
      }
    };
    this.position = '';
    const resourceVersion = await client
      .scan(store.kind, { ...this.query, cached }, onItems, signal)
      .catch((thrown: unknown) => this.#fail(thrown, signal));
    for (const home of !listed ? [] : namespace === '' ? store.namespaces : [namespace]) {
      const kept = new Set(listed?.get(home));
      for (const [name, view] of store.in(home)) if (!kept.has(view) && !signal.aborted) store.remove(home, name);
    }
    if (!signal.aborted && !isAtLeast(resourceVersion, store.versionOf(namespace))) onRewind?.();
    signal.throwIfAborted();
    this.lastChange = newest;
    this.#advance(resourceVersion);
  }

  /** Resolves with whether the watch was healthy. */
  async watch(tell: Tell, signal: AbortSignal): Promise<boolean> {
    const { client, store, clock, random } = this.options;
    const from = this.position;
    let openedAt = Number.POSITIVE_INFINITY;
    const healthy = (): boolean => clock.monotonic() - openedAt >= HEALTHY_MS;
    let empty = true;
    const onOpen = (): void => {
      openedAt = this.hear();
      tell('answered');
    };
    const onEvent = (event: WatchEvent<V>): void => {
      empty = false;
      this.#apply(event);
    };
    const timeoutSeconds = Math.floor(WATCH_SECONDS * (1 + random()));
    await client
      .watch(store.kind, { ...this.query, resourceVersion: from, timeoutSeconds, signal, onOpen, onEvent })
      .finally(() => !signal.aborted && (healthy() || this.position !== from) && tell('progressed'))
      .catch((thrown: unknown) => this.#fail(thrown, signal));
    if (empty && !signal.aborted) this.confirmed = false;
    return healthy();
  }

  /** After a failure here, the watch ends in silence and the next one asks again. */
  async checkHistory(signal: AbortSignal): Promise<void> {
    const { client, store, onRewind } = this.options;
    const from = this.position;
    const version = await client.version(store.kind, this.query, signal).catch(() => from);
    if (!signal.aborted && !isAtLeast(version, from)) onRewind?.();
  }

  hear(): number {
    return (this.lastHeardAt = this.options.clock.monotonic());
  }

  #apply(event: WatchEvent<V>): void {
    const { store } = this.options;
    this.hear();
    this.#advance(event.resourceVersion);
    if (event.type !== 'BOOKMARK') this.lastChange = event.resourceVersion;
    if (event.type === 'DELETED') store.remove(event.view.metadata.namespace, event.view.metadata.name);
    else if (event.type !== 'BOOKMARK') store.put(event.view);
  }

  #advance(resourceVersion: string): void {
    const { store } = this.options;
    const { namespace } = this.query;
    if (resourceVersion !== this.position) this.#badStreams = 0;
    this.position = resourceVersion;
    this.confirmed = true;
    if (isAtLeast(resourceVersion, store.versionOf(namespace))) store.advance(namespace, resourceVersion);
  }

  /** Rejects with the failure, having given up the position if no watch will get on from there. */
  async #fail(thrown: unknown, signal: AbortSignal): Promise<never> {
    const error = await this.#clarify(thrown, signal);
    signal.throwIfAborted();
    const status = error instanceof ApiError ? error.status : 0;
    const otherHistory = status === 404 || (error instanceof ApiError && error.hasCause('ResourceVersionTooLarge'));
    const badStream = error instanceof DecodeError || status === 400 || status === 422 || status === 500;
    if (status === 410 || otherHistory || (badStream && ++this.#badStreams >= BAD_STREAMS)) this.position = '';
    if (!(error instanceof DecodeError)) this.confirmed = false;
    throw error;
  }

  /** The server checks rights first, so it also answers 403 for a kind that it does not have. */
  async #clarify(thrown: unknown, signal: AbortSignal): Promise<unknown> {
    const { client, store } = this.options;
    const mayBeAbsent = store.kind.emptyIfUnserved ?? isCustom(store.kind);
    if (!mayBeAbsent || !(thrown instanceof ApiError) || thrown.status !== 403) return thrown;
    if (await client.serves(store.kind, signal).catch(() => true)) return thrown;
    const call = { verb: 'list', resource: store.kind, namespace: this.query.namespace } as const;
    return new ApiError(failureOf(call, 'the cluster does not serve this kind; install its CRD'), { status: 404 });
  }
}
