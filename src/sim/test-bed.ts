import { setImmediate } from 'node:timers/promises';
import type { Transport } from '../kube/transport.ts';
import type { ActorType } from '../runtime/actor-type.ts';
import type { Mode } from '../runtime/mode.ts';
import { ObservedRuntime } from '../observe/observed-runtime.ts';
import { EmbeddedCluster } from './embedded-cluster.ts';
import { seededRandom } from './seeded-random.ts';
import { VirtualClock } from './virtual-clock.ts';

export interface TestBedOptions {
  /** Default: `replace`, in which every type writes. */
  readonly mode?: Mode;
  /** Default: all. */
  readonly namespaces?: readonly string[];
  /** Decides UIDs, generated names and jitter. Default: 1. */
  readonly seed?: number;
  /** Default: true. */
  readonly garbageCollection?: boolean;
  /** Stands between the runtime and the cluster, to inject faults. */
  intercept?(transport: Transport): Transport;
}

/** A write that the runtime made. */
export interface RecordedWrite {
  readonly verb: 'create' | 'update' | 'delete';
  readonly kind: string;
  readonly name: string;
}

const STEP_MS = 250;
const PATIENCE_MS = 300_000;

/** Actor types running on an embedded cluster in virtual time. The kinds that they use are served without CRDs. */
export class TestBed {
  readonly clock: VirtualClock = new VirtualClock();
  readonly cluster: EmbeddedCluster;
  readonly #start: () => ObservedRuntime;
  #runtime: ObservedRuntime;
  #writes: RecordedWrite[] = [];
  /** The latest fault of each actor, to explain why it does not settle. */
  readonly #faults = new Map<string, string>();

  constructor(types: ActorType | readonly ActorType[], options: TestBedOptions = {}) {
    const { mode = 'replace', namespaces, seed = 1, garbageCollection } = options;
    const [clock, random, all] = [this.clock, seededRandom(seed), [types].flat()];
    this.cluster = new EmbeddedCluster({ clock, random, garbageCollection });
    for (const kind of all.flatMap(({ kinds }) => kinds)) this.cluster.register(kind);
    this.#start = () => {
      const direct = this.cluster.connect();
      const transport = options.intercept?.(direct) ?? direct;
      return this.#record(new ObservedRuntime({ transport, types: all, mode, namespaces, clock, random })).start();
    };
    this.#runtime = this.#start();
  }

  get runtime(): ObservedRuntime {
    return this.#runtime;
  }

  /**
   * Lets time pass until every actor is at rest, and returns the writes made since the last call. It does not wait
   * for a timed requeue or a machine's own delay: `clock.advance` does. Rejects, saying why, if an actor never rests.
   */
  async settle(): Promise<RecordedWrite[]> {
    await this.clock.flush();
    for (let waited = 0; this.#restless().length > 0; waited += STEP_MS) {
      if (waited >= PATIENCE_MS)
        throw new Error(`not settled after ${waited / 1000} s: ${this.#restless().join('; ')}`);
      await setImmediate();
      await this.clock.advance(STEP_MS);
    }
    return this.#writes.splice(0);
  }

  /** Stops the runtime and starts a new one. `whileDown` may change the cluster in between. */
  async restart(whileDown?: () => void): Promise<void> {
    await this.stop();
    whileDown?.();
    this.#runtime = this.#start();
  }

  async stop(): Promise<void> {
    const stopped = this.#runtime.stop();
    await this.clock.flush();
    while (this.#runtime.status.state !== 'stopped') await this.clock.advance(STEP_MS);
    await stopped;
  }

  #restless(): string[] {
    const { pools, caches } = this.#runtime;
    const found = caches.watches
      .filter(({ phase }) => phase !== 'watching')
      .map(({ kind, phase, error }) => `the watch of ${kind.plural} is ${phase}${error ? `: ${error.message}` : ''}`);
    for (const [type, { actors }] of pools) {
      for (const [key, { settled, syncState }] of actors) {
        const fault = this.#faults.get(`${type} ${key}`);
        if (!settled && syncState !== 'blocked')
          found.push(`${type} ${key} is ${syncState}${fault ? `: ${fault}` : ''}`);
      }
    }
    return found;
  }

  #record(runtime: ObservedRuntime): ObservedRuntime {
    runtime.bus
      .on('write', ({ actor, kind: { kind }, write: { verb }, name, error }) => {
        if (error) this.#faults.set(`${actor.type} ${actor.key}`, error.message);
        else this.#writes.push({ verb, kind, name });
      })
      .on('crash', ({ actor, error }) => this.#faults.set(`${actor.type} ${actor.key}`, error.message));
    return runtime;
  }
}
