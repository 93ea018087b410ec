import { setImmediate } from 'node:timers/promises';
import { ELECTION_DEFAULTS, type ElectionOptions } from '../kube/election/election-options.ts';
import type { Transport } from '../kube/transport.ts';
import type { Host } from '../runtime/actor/host.ts';
import type { ActorType } from '../runtime/actor-type.ts';
import type { Mode } from '../runtime/mode.ts';
import { ObservedRuntime } from '../observe/observed-runtime.ts';
import { EmbeddedCluster } from './embedded-cluster.ts';
import { RealCalls } from './real-calls.ts';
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
  /** How long, in real time, a promise of a type's is waited for before virtual time goes on. Default: 3,000. */
  readonly ioTimeoutMs?: number;
  /** Stands between the runtime and the cluster, to inject faults. */
  intercept?(transport: Transport): Transport;
}

/** A write that the runtime made. */
export interface RecordedWrite {
  readonly verb: 'create' | 'update' | 'delete';
  readonly kind: string;
  readonly name: string;
}

export interface FailOverOptions {
  /** How long the Lease takes to lapse, rounded up to whole seconds. Default: 15,000. */
  readonly afterMs?: number;
  /** Called once the leader is dead. */
  readonly whileDown?: () => void;
}

interface Process {
  readonly runtime: ObservedRuntime;
  readonly connection: Transport;
  killed: boolean;
}

const STEP_MS = 250;
const PATIENCE_MS = 300_000;
const LEASE = { name: 'test-bed', namespace: 'kube-system' };

/**
 * Actor types running on an embedded cluster in virtual time. The kinds that they use are served without CRDs.
 *
 * A kind with a `spec` schema gets its defaults, and is held to its schema and CEL rules; unknown fields are refused,
 * as by kubectl. A rule that needs what Kubernetes adds to CEL, such as `quantity()`, is skipped with a warning, and no
 * rule's cost is checked. The core kinds are defaulted and validated too. Others are stored as given.
 */
export class TestBed {
  /** Its `advance` never waits for real I/O. */
  readonly clock: VirtualClock = new VirtualClock();
  readonly cluster: EmbeddedCluster;
  readonly #start: (election?: ElectionOptions) => Process;
  readonly #calls: RealCalls;
  #process: Process;
  #writes: RecordedWrite[] = [];
  /** The latest fault of each actor, to explain why it does not settle. */
  readonly #faults = new Map<string, string>();

  constructor(types: ActorType | readonly ActorType[], options: TestBedOptions = {}) {
    const { mode = 'replace', namespaces, seed = 1, garbageCollection, ioTimeoutMs = 3000 } = options;
    const [clock, random, all] = [this.clock, seededRandom(seed), [types].flat()];
    this.cluster = new EmbeddedCluster({ clock, random, garbageCollection });
    this.#calls = new RealCalls(ioTimeoutMs);
    const kinds = all.flatMap((type) => type.kinds);
    // Of two declarations of a kind, the one with the CRD says how it is served.
    for (const kind of [...kinds.filter(({ crd }) => crd), ...kinds]) this.cluster.register(kind);
    this.#start = (election) => {
      const connection = this.cluster.connect();
      const transport = options.intercept?.(connection) ?? connection;
      const runtime = new ObservedRuntime({ transport, types: all, mode, namespaces, election, clock, random });
      return { runtime: this.#record(runtime).start(), connection, killed: false };
    };
    this.#process = this.#start();
  }

  get runtime(): ObservedRuntime {
    return this.#process.runtime;
  }

  /**
   * Lets time pass until every actor is at rest, and returns the writes made since the last call. It waits for real
   * I/O, but not for a timed requeue or a machine's own delay: `advance` does. Rejects, saying why, if an actor never rests.
   */
  async settle(): Promise<RecordedWrite[]> {
    const pause = this.#calls.pauses();
    await this.clock.advance(0, pause);
    for (let waited = 0; this.#restless().length > 0; waited += STEP_MS) {
      if (waited >= PATIENCE_MS)
        throw new Error(`not settled after ${waited / 1000} s: ${this.#restless().join('; ')}`);
      await setImmediate();
      await this.clock.advance(STEP_MS, pause);
    }
    return this.#writes.splice(0);
  }

  /** Lets `ms` of virtual time pass, which stands still while a type's code waits for real I/O. */
  advance(ms: number): Promise<void> {
    return this.clock.advance(ms, this.#calls.pauses());
  }

  /** Stops the runtime and starts a new one. `whileDown` may change the cluster in between. */
  async restart(whileDown?: () => void): Promise<void> {
    await this.stop();
    whileDown?.();
    this.#process = this.#start();
  }

  /**
   * As `kill -9`: from this instant nothing reaches the cluster, and no answer comes. It may be called from a step, or
   * from a listener of the cluster's. `restart` or `failOver` goes on from there. To die at the third write:
   * `bed.cluster.onChange(() => ++writes === 3 && bed.kill())`.
   */
  kill(): void {
    const { runtime, connection } = this.#process;
    this.#process.killed = true;
    connection.close();
    this.clock.defer(() => void runtime.stop());
  }

  /** Kills the runtime. Another, which has run as a standby since then, leads by the time that this resolves. */
  async failOver({ afterMs = ELECTION_DEFAULTS.leaseDurationMs, whileDown }: FailOverOptions = {}): Promise<void> {
    this.kill();
    await this.stop();
    const spec = { holderIdentity: afterMs > 0 ? 'killed' : '', leaseDurationSeconds: Math.ceil(afterMs / 1000) || 1 };
    const lease = { apiVersion: 'coordination.k8s.io/v1', kind: 'Lease', metadata: LEASE, spec };
    this.cluster.apply(lease);
    whileDown?.();
    this.#process = this.#start({ ...LEASE, identity: 'standby' });
    await this.advance(Math.ceil(afterMs / 1000) * 1000);
  }

  async stop(): Promise<void> {
    const stopped = this.runtime.stop();
    await this.clock.flush();
    while (this.runtime.status.state !== 'stopped') await this.clock.advance(STEP_MS);
    await stopped;
  }

  #restless(): string[] {
    if (this.#process.killed) return [];
    const { pools, caches } = this.runtime;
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
      .on('spawn', ({ actor: { type, key } }) => this.#followCalls(runtime.pools.get(type)?.actors.get(key)))
      .on('write', ({ actor, kind: { kind }, write: { verb }, name, error }) => {
        if (error) this.#faults.set(`${actor.type} ${actor.key}`, error.message);
        else this.#writes.push({ verb, kind, name });
      })
      .on('crash', ({ actor, error }) => this.#faults.set(`${actor.type} ${actor.key}`, error.message));
    return runtime;
  }

  #followCalls(actor: Host | undefined): void {
    if (!actor) return;
    const track = actor.track.bind(actor);
    actor.track = (call) => {
      this.#calls.add(call);
      track(call);
    };
  }
}
