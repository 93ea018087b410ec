import { type AnyActor, createActor } from 'xstate';
import { type InformerContext, type InformerStatus, informerMachine } from './informer-machine.ts';
import type { View } from './kind.ts';
import { Reflector, type ReflectorOptions } from './reflector.ts';

export type { InformerStatus };

export interface InformerOptions<V extends View> extends ReflectorOptions<V> {
  /** The first attempt to list accepts the server's cache, which spares etcd and may be a moment behind. */
  readonly startsFromCache?: boolean;
  /** Called on every change of status. It must not throw. */
  readonly onStatus: (status: InformerStatus) => void;
}

/** Keeps one scope of a store equal to the server's, by running `informerMachine`. */
export class Informer<V extends View = View> {
  readonly reflector: Reflector<V>;
  readonly #actor: AnyActor;
  #status: InformerStatus = { phase: 'stopped', synced: false };

  constructor({ startsFromCache: cached = false, onStatus, ...options }: InformerOptions<V>) {
    const onRewind = (): void => {
      this.relist();
      options.onRewind?.();
    };
    const reflector = (this.reflector = new Reflector({ ...options, onRewind }));
    const input: InformerContext = { ...this.#status, reflector, cached, failures: 0 };
    this.#actor = createActor(informerMachine, { input, clock: options.clock }).start();
    this.#actor.subscribe(({ context: { phase, synced, error } }: { context: InformerStatus }) => {
      const last = this.#status;
      if (last.phase === phase && last.synced === synced && last.error?.message === error?.message) return;
      onStatus((this.#status = error ? { phase, synced, error } : { phase, synced }));
    });
  }

  get status(): InformerStatus {
    return this.#status;
  }

  /** Does nothing while running. After `stop` it starts again with a list. */
  start(): void {
    this.#actor.send({ type: 'start' });
  }

  /** Once this returns, the store is left alone, and no timer or request remains. */
  stop(): void {
    this.#actor.send({ type: 'stop' });
  }

  /** Gives up its place in the server's history, and lists again if it runs. The store keeps its objects until then. */
  relist(): void {
    this.reflector.options.store.advance(this.reflector.query.namespace, '');
    this.#actor.send({ type: 'relist' });
  }
}
