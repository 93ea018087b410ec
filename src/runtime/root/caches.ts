import type { ApiClient } from '../../kube/api-client.ts';
import { Informer, type InformerStatus } from '../../kube/informer.ts';
import type { Kind, View } from '../../kube/kind.ts';
import { Store } from '../../kube/store.ts';
import type { Clock, Random } from '../../base/clock.ts';
import type { ActorType } from '../actor-type.ts';
import type { Bus, BusEvents } from '../bus.ts';
import { cachedAs } from './cached-kinds.ts';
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
  readonly types: readonly ActorType[];
  /** Empty for all. */
  readonly namespaces: readonly string[];
  readonly client: ApiClient;
  readonly clock: Clock;
  readonly random: Random;
  readonly bus: Bus;
}

/** One store for each kind that some type reads, and the informers that fill them. */
export class Caches {
  readonly types: readonly ActorType[];
  readonly sources: Source[] = [];
  readonly #clock: Clock;
  readonly #namespaces: readonly string[];
  readonly #stores = new Map<Kind, Store>();
  /** By kind, and then by namespace: those that have yet to complete a list. */
  readonly #unsynced = new Map<Kind, Map<string, Source>>();
  /** By phase and kind. */
  readonly #phases = new Map<string, Map<Kind, number>>();
  #onChange: BusEvents['watch'] | undefined;

  constructor({ types, namespaces, client, clock, random, bus }: CachesOptions) {
    this.types = types;
    this.#clock = clock;
    this.#namespaces = namespaces;
    // A cache left in the old history would seem to be past every new write, and its actors would make each again.
    const onRewind = (): void => {
      const error = new Error("the API server's resourceVersions have gone back, as after a restore of etcd");
      bus.emit('warning', { message: 'listing everything again', error });
      for (const { informer } of this.sources) informer.relist();
    };
    // Their first lists are exact, as an absence there leads to writes of its own.
    const exactKinds = types.flatMap(({ subject, owns }) => [subject, ...Object.values(owns).map(({ kind }) => kind)]);
    for (const kind of new Set(types.flatMap(({ kinds }) => kinds))) {
      const store = new Store(cachedAs(kind, types));
      this.#stores.set(kind, store);
      const unsynced = new Map<string, Source>();
      this.#unsynced.set(kind, unsynced);
      // The server's cache answers in one piece, which only protobuf is decoded from as it comes.
      const startsFromCache = kind.fromProtobuf !== undefined && !exactKinds.includes(kind);
      for (const namespace of kind.namespaced && namespaces.length > 0 ? new Set(namespaces) : ['']) {
        let phase: string | undefined;
        const onStatus = (status: InformerStatus): void => {
          if (status.synced) unsynced.delete(namespace);
          if (phase) this.#count(phase, kind, -1);
          this.#count((phase = status.phase), kind, 1);
          // First, so that the bus's listeners find the types' phases up to date.
          this.#onChange?.({ kind, namespace, status });
          bus.emit('watch', { kind, namespace, status });
        };
        const informer = new Informer({ client, store, namespace, startsFromCache, clock, random, onStatus, onRewind });
        this.sources.push({ kind, namespace, informer });
        unsynced.set(namespace, { kind, namespace, informer });
      }
    }
  }

  readonly storeOf = <V extends View>(kind: Kind<V>): Store<V> => {
    const store = this.#stores.get(kind);
    if (!store) throw new Error(`no actor type declares that it reads ${kind.kind}`);
    return store as Store<V>;
  };

  /** How many objects there are, of all kinds. */
  get size(): number {
    return [...this.#stores.values()].reduce((sum, { size }) => sum + size, 0);
  }

  get watches(): WatchStatus[] {
    return this.sources.map(this.#statusOf);
  }

  /** The watches of these kinds that have yet to complete a list. */
  incomplete(kinds: readonly Kind[]): WatchStatus[] {
    return kinds.flatMap((kind) => [...(this.#unsynced.get(kind)?.values() ?? [])].map(this.#statusOf));
  }

  /** Whether all that an actor in this namespace reads has been listed. A cluster-scoped one reads every namespace. */
  isComplete(kinds: readonly Kind[], namespace: string): boolean {
    return kinds.every((kind) => {
      const unsynced = this.#unsynced.get(kind);
      return !unsynced?.size || !(namespace === '' || unsynced.has(namespace) || unsynced.has(''));
    });
  }

  /** Whether one of these kinds has a list under way that is its first, and has met no fault. */
  isFilling(kinds: readonly Kind[]): boolean {
    for (const kind of kinds) {
      for (const { informer } of this.#unsynced.get(kind)?.values() ?? []) if (!informer.status.error) return true;
    }
    return false;
  }

  /** Whether the type can start: in every namespace, or in some while the lists of the others fail. */
  suffice({ kinds, subject }: Pick<ActorType, 'kinds' | 'subject'>): boolean {
    if (this.isComplete(kinds, '')) return true;
    return subject.namespaced && !this.isFilling(kinds) && this.#namespaces.some((it) => this.isComplete(kinds, it));
  }

  somePhase(phase: InformerStatus['phase'], kinds: readonly Kind[]): boolean {
    return kinds.some((kind) => this.#phases.get(phase)?.get(kind));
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

  readonly #statusOf = ({ kind, namespace, informer }: Source): WatchStatus => ({
    ...informer.status,
    kind,
    namespace,
    ageMs: this.#clock.monotonic() - informer.reflector.lastHeardAt,
  });

  #count(phase: string, kind: Kind, amount: number): void {
    const counts = this.#phases.get(phase) ?? new Map<Kind, number>();
    this.#phases.set(phase, counts.set(kind, (counts.get(kind) ?? 0) + amount));
  }
}
