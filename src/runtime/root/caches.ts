import type { ApiClient } from '../../kube/api-client.ts';
import { Informer, type InformerStatus } from '../../kube/informer.ts';
import type { Kind, View } from '../../kube/kind.ts';
import { Store } from '../../kube/store.ts';
import type { Clock, Random } from '../../base/clock.ts';
import type { Bus, BusEvents } from '../bus.ts';
import type { Source } from './handover.ts';

export interface WatchStatus extends InformerStatus {
  readonly kind: Kind;
  /** Empty for all. */
  readonly namespace: string;
  /** How long ago the server last gave a sign of life on it. */
  readonly ageMs: number;
}

export type WatchChange = Parameters<BusEvents['watch']>[0];

export interface CachesOptions {
  readonly kinds: readonly Kind[];
  /** Some type's subjects or owned objects. Their first lists are exact, as an absence there leads to writes of its own. */
  readonly exactKinds: readonly Kind[];
  /** Empty for all. */
  readonly namespaces: readonly string[];
  readonly client: ApiClient;
  readonly clock: Clock;
  readonly random: Random;
  readonly bus: Bus;
}

/** One store for each kind that some type reads, and the informers that fill them. */
export class Caches {
  readonly sources: Source[] = [];
  readonly #clock: Clock;
  readonly #stores = new Map<Kind, Store>();
  #onChange: BusEvents['watch'] | undefined;

  constructor({ kinds, exactKinds, namespaces, client, clock, random, bus }: CachesOptions) {
    this.#clock = clock;
    // A cache left in the old history would seem to be past every new write, and its actors would make each again.
    const onRewind = (): void => {
      const error = new Error("the API server's resourceVersions have gone back, as after a restore of etcd");
      bus.emit('warning', { message: 'listing everything again', error });
      for (const { informer } of this.sources) informer.relist();
    };
    for (const kind of new Set(kinds)) {
      const store = new Store(kind);
      this.#stores.set(kind, store);
      // The server's cache answers in one piece, which only protobuf is decoded from as it comes.
      const startsFromCache = kind.fromProtobuf !== undefined && !exactKinds.includes(kind);
      for (const namespace of kind.namespaced && namespaces.length > 0 ? new Set(namespaces) : ['']) {
        const onStatus = (status: InformerStatus): void => {
          // First, so that the bus's listeners find the types' phases up to date.
          this.#onChange?.({ kind, namespace, status });
          bus.emit('watch', { kind, namespace, status });
        };
        const informer = new Informer({ client, store, namespace, startsFromCache, clock, random, onStatus, onRewind });
        this.sources.push({ kind, namespace, informer });
      }
    }
  }

  readonly storeOf = <V extends View>(kind: Kind<V>): Store<V> => {
    const store = this.#stores.get(kind);
    if (!store) throw new Error(`no actor type declares that it reads ${kind.kind}`);
    return store as Store<V>;
  };

  get watches(): WatchStatus[] {
    const now = this.#clock.monotonic();
    return this.sources.map(({ kind, namespace, informer }) => ({
      ...informer.status,
      kind,
      namespace,
      ageMs: now - informer.reflector.lastHeardAt,
    }));
  }

  /** The watches of these kinds that have yet to complete a list. */
  incomplete(kinds: readonly Kind[]): WatchStatus[] {
    return this.watches.filter(({ kind, synced }) => !synced && kinds.includes(kind));
  }

  /** Lists all kinds at once, and returns the way to stop. */
  start(onChange: BusEvents['watch']): () => void {
    this.#onChange = onChange;
    for (const { informer } of this.sources) informer.start();
    return () => {
      this.#onChange = undefined;
      for (const { informer } of this.sources) informer.stop();
    };
  }
}
