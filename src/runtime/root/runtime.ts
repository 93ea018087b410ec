import { type AnyActor, type AnyMachineSnapshot, createActor, toPromise } from 'xstate';
import { ApiClient } from '../../kube/api-client.ts';
import { LeaderElector } from '../../kube/election/leader-elector.ts';
import { type Election, type ElectionOptions, resolveElection } from '../../kube/election/election-options.ts';
import { EventRecorder } from '../../kube/event-recorder.ts';
import type { Transport } from '../../kube/transport.ts';
import { type Clock, type Random, systemClock } from '../../base/clock.ts';
import { Bus } from '../bus.ts';
import { asError } from '../../base/as-error.ts';
import { Caches, type WatchStatus } from './caches.ts';
import { checkTypes } from './check-types.ts';
import type { ActorType } from '../actor-type.ts';
import type { Facilities } from '../actor/facilities.ts';
import { Handover } from './handover.ts';
import { Health } from './health.ts';
import { Leadership } from './leadership.ts';
import { recordLostNamespace } from './record-lost-namespace.ts';
import { type Mode, type Role, writesIn } from '../mode.ts';
import { Pool } from './pool.ts';
import { missingIn, phaseOf } from './pool-machine.ts';
import { type RootContext, type RootInput, rootMachine } from './root-machine.ts';
import { Router } from '../inputs/router.ts';
import { stateName, type Transition, watchTransitions } from '../actor/transitions.ts';
import type { QueueStats } from '../actor/work-queue.ts';
import type { Rate } from '../writes/flow-control.ts';
import { Writer } from '../writes/writer.ts';

export interface RuntimeOptions {
  /** The caller closes it, after `stop`. */
  readonly transport: Transport;
  readonly types: readonly ActorType[];
  /** Default: `shadow`. */
  readonly mode?: Mode;
  /** Default: all. */
  readonly namespaces?: readonly string[];
  /** Default: `DEFAULT_RATE`. */
  readonly rate?: Rate;
  /** Write only while holding a Lease. Ignored where the mode lets no type write. Default: no election. */
  readonly election?: ElectionOptions;
  readonly clock?: Clock;
  readonly random?: Random;
}

/** High enough that the server's own flow control is what limits us. */
export const DEFAULT_RATE: Rate = { qps: 1000, burst: 2000 };

export interface TypeStatus {
  readonly name: string;
  /** The mode lets it write. */
  readonly writes: boolean;
  /** `dormant`: it is optional, and the cluster serves none of its CRDs. */
  readonly phase: 'waiting' | 'dormant' | 'running';
  readonly waitingFor: readonly WatchStatus[];
  /** Why the type refuses to write. */
  readonly veto?: string;
  readonly actors: number;
  readonly queue: QueueStats;
}

export interface RuntimeStatus {
  readonly mode: Mode;
  readonly role: Role;
  /** The Lease's holder, as far as is known; empty if there is none. */
  readonly leader: string;
  /** The root's active states. */
  readonly state: string;
  /** It runs, and no type is waiting. */
  readonly ready: boolean;
  readonly types: readonly TypeStatus[];
  readonly watches: readonly WatchStatus[];
}

/** The root actor with its caches, router, writer and pools. It runs once. */
export class Runtime {
  readonly mode: Mode;
  readonly clock: Clock;
  readonly bus: Bus = new Bus();
  readonly caches: Caches;
  readonly router: Router;
  /** By type name. */
  readonly pools: ReadonlyMap<string, Pool>;
  readonly health: Health;
  readonly #root: AnyActor;
  readonly #leadership: Leadership;
  #state = '';
  #stopped: Promise<unknown> | undefined;

  constructor(options: RuntimeOptions) {
    const { transport, types, mode = 'shadow', namespaces = [], rate = DEFAULT_RATE } = options;
    const { clock = systemClock, random = Math.random } = options;
    checkTypes(types);
    this.mode = mode;
    this.clock = clock;
    const { bus } = this;
    const warn = (message: string) => (thrown: unknown) =>
      void bus.emit('warning', { message, error: asError(thrown) });
    const client = new ApiClient(transport, clock);
    const leads = (): boolean => this.#leadership.leads;
    const mayWrite = (type: ActorType, namespace: string): boolean =>
      this.#leadership.mayWrite(type, namespace) && this.#chartOf(type).hasTag('mayWrite');
    const writer = new Writer({ client, rate, clock, bus, namespaces, types, mayWrite });
    const recorder = new EventRecorder({ client, clock, mayWrite: leads, onError: warn('an Event was not sent') });
    const reader = new ApiClient(transport, clock);
    const caches = (this.caches = new Caches({ types, namespaces, client: reader, clock, random, bus }));
    const router = (this.router = new Router(caches.storeOf, clock, warn('an input threw')));
    const isComplete = (type: ActorType, namespace: string): boolean => caches.isComplete(type.kinds, namespace);
    const facilities: Facilities = { clock, random, bus, router, writer, recorder, isComplete };
    const pools = types.map((type) => new Pool(type, facilities));
    this.pools = new Map(pools.map((pool) => [pool.type.name, pool]));
    this.health = new Health(this);
    bus.on('watch', ({ namespace, status }) => recordLostNamespace(recorder, { namespace, ...status }));
    bus.on('role', () => caches.watches.forEach((watch) => recordLostNamespace(recorder, watch)));

    const writing = pools.filter(({ type }) => writesIn(mode, type));
    const election = options.election && resolveElection(options.election);
    const handover = new Handover(caches.sources, clock);
    const dealings = { transport, clock, random, note: () => handover.note(), onError: warn('leader election failed') };
    const elector = election && writing.length > 0 ? new LeaderElector({ election, ...dealings }) : undefined;
    this.#leadership = new Leadership({ elector, handover, pools: writing, writer, client, bus });

    const input: RootInput = { mode, caches, router, pools, writer, recorder, leadership: this.#leadership };
    const report = (step: Transition): void => {
      this.#state = step.to;
      bus.emit('root', step);
    };
    this.#root = createActor(rootMachine, { input, clock, inspect: watchTransitions(() => this.#state, report) });
    this.#state = stateName(this.#root.getSnapshot().value);
  }

  /** Undefined if it takes part in none. */
  get election(): Election | undefined {
    return this.#leadership.elector?.election;
  }

  /** The Lease's holder, as far as is known; empty if there is none. */
  get leader(): string {
    return this.#leadership.elector?.holder ?? '';
  }

  get status(): RuntimeStatus {
    const snapshot = this.#root.getSnapshot();
    return {
      mode: this.mode,
      role: this.#leadership.role,
      leader: this.leader,
      state: this.#state,
      ready: snapshot.matches({ running: { pools: 'ready', work: 'serving' } }),
      types: [...this.pools.values()].map((pool) => this.#statusOf(pool)),
      watches: this.caches.watches,
    };
  }

  /** Once started: resolves after `stop`, and rejects if the root itself fails, which no actor can make it do. */
  get ended(): Promise<unknown> | undefined {
    return this.#stopped;
  }

  /** Returns at once. Connection faults are retried without end, and show on the bus and in `status`. */
  start(): this {
    this.#stopped ??= toPromise(this.#root.start());
    return this;
  }

  /** Lets the writes under way finish, for a few seconds at most, and frees the Lease. Afterwards no timer or watch remains. */
  async stop(): Promise<void> {
    if (this.#stopped && this.#root.getSnapshot().status === 'active') this.#root.send({ type: 'stop' });
    await this.#stopped;
  }

  /** Whether its faults are nobody's concern: it is optional, and the cluster may not serve its kinds. */
  isAsleep(type: ActorType): boolean {
    const chart = this.#chartOf(type);
    const undecided = !chart.matches({ actors: 'running' }) && this.caches.isFilling(type.kinds);
    return type.optional === true && (undecided || phaseOf(chart) === 'dormant');
  }

  #chartOf(type: ActorType): AnyMachineSnapshot {
    return (this.#root.getSnapshot().context as RootContext).charts.get(type)?.getSnapshot();
  }

  #statusOf({ type, actors, queue }: Pool): TypeStatus {
    const chart = this.#chartOf(type);
    const phase = phaseOf(chart);
    const lost =
      phase === 'waiting' ? this.caches.watches.filter(({ kind }) => missingIn(chart.context).has(kind)) : [];
    return {
      name: type.name,
      writes: writesIn(this.mode, type),
      phase,
      waitingFor: chart.matches({ actors: 'running' }) ? lost : this.caches.incomplete(type.kinds),
      veto: chart.matches({ veto: 'vetoed' }) ? type.veto?.reason : undefined,
      actors: actors.size,
      queue: queue.stats,
    };
  }
}
