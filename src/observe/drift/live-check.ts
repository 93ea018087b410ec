import { setMaxListeners } from 'node:events';
import type { ApiClient } from '../../kube/api-client.ts';
import { ApiError } from '../../kube/api-error.ts';
import type { Kind, View } from '../../kube/kind.ts';
import { isAtLeast, newestOf } from '../../kube/resource-version.ts';
import type { Store } from '../../kube/store.ts';
import { type Clock, sleep } from '../../base/clock.ts';

const POLL_MS = 250;
const PATIENCE_MS = 60_000;
/** A round of lists is followed by this many times its length in rest, so that steady drift is no load on the server. */
const REST_FACTOR = 4;
const LONGEST_REST_MS = 30_000;

interface Request {
  readonly store: Store;
  readonly namespace: string;
  readonly done: Promise<void>;
  readonly resolve: () => void;
  readonly reject: (error: unknown) => void;
}

/** Finds out by live lists when a cache has caught up with the server. Callers share the lists, which go one at a time. */
export class LiveCheck {
  readonly #client: ApiClient;
  readonly #clock: Clock;
  readonly #stopped = new AbortController();
  /** For the next round, by kind and namespace. */
  readonly #requests = new Map<string, Request>();
  #running = false;

  constructor(client: ApiClient, clock: Clock) {
    this.#client = client;
    this.#clock = clock;
    // Every request may wait on it at once.
    setMaxListeners(0, this.#stopped.signal);
  }

  /**
   * Resolves once the store shows every change that the server had made in the namespace before this call. Rejects if
   * the list fails, or the store stays behind it for a minute.
   */
  caughtUp(store: Store, within: string): Promise<void> {
    const { apiVersion, plural, namespaced } = store.kind;
    const namespace = namespaced ? within : '';
    const key = `${apiVersion} ${plural} ${namespace}`;
    const known = this.#requests.get(key);
    if (known) return known.done;
    let settle!: Pick<Request, 'resolve' | 'reject'>;
    const done = new Promise<void>((resolve, reject) => (settle = { resolve, reject }));
    this.#requests.set(key, { store, namespace, done, ...settle });
    if (!this.#running) void this.#run();
    return done;
  }

  /** Leaves no timer and no request. What was asked may never be answered. */
  stop(): void {
    this.#stopped.abort();
  }

  async #run(): Promise<void> {
    const [clock, { signal }] = [this.#clock, this.#stopped];
    this.#running = true;
    // Those who ask at the same moment share the first round.
    await sleep(clock, 0, signal);
    while (this.#requests.size > 0 && !signal.aborted) {
      const [round, startedAt] = [[...this.#requests.values()], clock.monotonic()];
      this.#requests.clear();
      for (const request of round) {
        const read = this.#read(request);
        read.then((reached) => this.#await(request.store.kind, reached)).then(request.resolve, request.reject);
        await Promise.allSettled([read]);
      }
      await sleep(clock, Math.min(REST_FACTOR * (clock.monotonic() - startedAt), LONGEST_REST_MS), signal);
    }
    this.#running = false;
  }

  /** Gives a test for whether the store has reached the list. A quiet watch never reaches the list's own version. */
  async #read({ store, namespace }: Request): Promise<() => boolean> {
    const live = new Set<string>();
    let newest = '';
    const note = (items: View[], first: boolean): void => {
      if (first) live.clear();
      for (const { metadata } of items) live.add(metadata.uid);
      newest = newestOf([newest, ...items.map(({ metadata }) => metadata.resourceVersion)]);
    };
    const version = await this.#client
      .scan(store.kind, { namespace }, note, this.#stopped.signal)
      .catch((error: unknown) => {
        if (store.kind.emptyIfUnserved && error instanceof ApiError && error.status === 404) return '';
        throw error;
      });
    const deleted = [...store.in(namespace).values()]
      .map(({ metadata }) => metadata)
      .filter(({ uid, resourceVersion }) => !live.has(uid) && isAtLeast(version, resourceVersion));
    return () =>
      isAtLeast(store.versionOf(namespace), newest) &&
      deleted.every(({ name, uid }) => store.get(namespace, name)?.metadata.uid !== uid);
  }

  async #await({ plural }: Kind, reached: () => boolean): Promise<void> {
    const [clock, { signal }] = [this.#clock, this.#stopped];
    const deadline = clock.monotonic() + PATIENCE_MS;
    while (!reached()) {
      signal.throwIfAborted();
      if (clock.monotonic() >= deadline) throw new Error(`the watch of ${plural} is over a minute behind the server`);
      await sleep(clock, POLL_MS, signal);
    }
  }
}
