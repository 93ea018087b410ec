import {
  type AnyActorRef,
  type AnyStateMachine,
  and,
  assign,
  enqueueActions,
  fromCallback,
  fromPromise,
  not,
  raise,
  setup,
  stateIn,
} from 'xstate';
import type { EventRecorder } from '../../kube/event-recorder.ts';
import type { ActorType } from '../actor-type.ts';
import type { Router } from '../inputs/router.ts';
import { type Mode, writesIn } from '../mode.ts';
import type { Writer, WriterNews } from '../writes/writer.ts';
import type { Caches, WatchChange } from './caches.ts';
import type { Leadership } from './leadership.ts';
import type { Pool } from './pool.ts';
import { phaseOf, poolMachine } from './pool-machine.ts';

export interface RootInput {
  readonly mode: Mode;
  readonly caches: Caches;
  readonly router: Router;
  readonly pools: readonly Pool[];
  readonly writer: Writer;
  readonly recorder: EventRecorder;
  readonly leadership: Leadership;
}

export interface RootContext extends RootInput {
  /** Each type's running `poolMachine`. */
  readonly charts: ReadonlyMap<ActorType, AnyActorRef>;
}

type News = 'changed' | WriterNews;
type RootEvent =
  | ({ type: 'watchChanged' } & WatchChange)
  | { type: News | 'statusChanged' | 'leaseChanged' | 'tookOffice' | 'stoodDown' | 'stop' | 'drained' };
type Reporter<Part> = { readonly part: Part; readonly tell: (news: News) => void };

/** Well inside a Pod's default grace period. */
const DRAIN_MS = 5000;
const RESIGN_MS = 3000;

const leadershipOf = ({ context }: { context: RootContext }): Leadership => context.leadership;
const standDown = { target: '#standingBy', actions: ['standDown', 'closeGate'] } as const;

/**
 * A region that is `busy` for a second after a part has told this news. It hears every one, or only the first of a
 * `burst`, so that a Pod's change costs the chart next to nothing.
 */
function lately(news: News, busy: string, what: string, hears: 'each' | 'burst' = 'each') {
  const shown = { description: `In the last second ${what}.`, after: { '1 s': 'idle' } };
  return {
    initial: 'idle',
    states: {
      idle: { on: { [news]: busy } },
      [busy]:
        hears === 'burst' ? { ...shown, tags: news } : { ...shown, on: { [news]: { target: busy, reenter: true } } },
    },
  };
}

const reporter = <Part>(part: Part, root: AnyActorRef): Reporter<Part> => ({
  part,
  tell: (type) => root.getSnapshot().hasTag(type) || root.send({ type }),
});

/** Whether an informer is in this phase, but for those that only dormant types read. */
function someInformer({ caches, charts }: RootContext, phase: 'retrying' | 'listing'): boolean {
  const awake = [...charts].flatMap(([type, chart]) => (phaseOf(chart.getSnapshot()) === 'dormant' ? [] : type.kinds));
  return caches.somePhase(phase, awake);
}

/** The root actor's chart. */
export const rootMachine: AnyStateMachine = setup({
  types: { context: {} as RootContext, input: {} as RootInput, events: {} as RootEvent },
  actors: {
    informers: fromCallback<RootEvent, Caches>(({ input, sendBack }) => {
      sendBack({ type: 'statusChanged' });
      return input.start((change) => sendBack({ type: 'watchChanged', ...change }));
    }),
    router: fromCallback<RootEvent, Reporter<Router>>(({ input }) => input.part.start(() => input.tell('changed'))),
    pool: poolMachine,
    writer: fromCallback<RootEvent, Reporter<Writer>>(({ input }) => input.part.start(input.tell)),
    drain: fromPromise<unknown, readonly Pool[]>(({ input }) => Promise.all(input.map(({ queue }) => queue.drain()))),
    leaseWatch: fromCallback<RootEvent, Leadership>(({ input, sendBack }) =>
      input.elector?.watch(() => sendBack({ type: 'leaseChanged' })),
    ),
    acquire: fromPromise<void, Leadership>(async ({ input }) => input.elector?.acquire()),
    renew: fromPromise<void, Leadership>(async ({ input }) => input.elector?.renew()),
    catchUp: fromPromise<void, Leadership>(({ input, signal }) => input.catchUp(signal)),
    resign: fromPromise<void, Leadership>(({ input, signal }) => input.resign(signal)),
  },
  actions: {
    spawnPools: assign({
      charts: ({ context: { pools, caches, mode }, spawn }) =>
        new Map(
          pools.map((pool) => {
            const input = { pool, caches, writes: writesIn(mode, pool.type) };
            return [pool.type, spawn('pool', { id: `pool ${pool.type.name}`, input })];
          }),
        ),
    }),
    tellPools: enqueueActions(({ context, event, enqueue, self }) => {
      for (const chart of context.charts.values()) enqueue.sendTo(chart, event);
      enqueue.sendTo(self, { type: 'statusChanged' });
    }),
    stopPools: enqueueActions(({ context, enqueue }) => context.charts.forEach((chart) => enqueue.stopChild(chart))),
    takeOffice: ({ context }) => context.leadership.takeOffice(),
    standDown: ({ context }) => context.leadership.standDown(),
    openGate: raise({ type: 'tookOffice' }),
    closeGate: raise({ type: 'stoodDown' }),
    raiseDrained: raise({ type: 'drained' }),
    abandonRequests: ({ context }) => {
      context.recorder.stop();
      context.leadership.stop();
    },
  },
  guards: {
    someRetry: ({ context }) => someInformer(context, 'retrying'),
    someList: ({ context }) => someInformer(context, 'listing'),
    someWait: ({ context }) => [...context.charts.values()].some((chart) => phaseOf(chart.getSnapshot()) === 'waiting'),
    serving: stateIn({ running: { work: 'serving' } }),
    elects: ({ context }) => context.leadership.elector !== undefined,
    unopposed: ({ context: { leadership } }) => leadership.role !== 'observer' && !leadership.elector,
    // One that is still filling its caches leaves the Lease to a warm standby.
    eligible: ({ context: { charts, mode, caches } }) => {
      const writing = [...charts].filter(([type]) => writesIn(mode, type));
      const awake = writing.flatMap(([type, chart]) => (phaseOf(chart.getSnapshot()) === 'dormant' ? [] : type.kinds));
      return (
        writing.some(([, chart]) => chart.getSnapshot().matches({ actors: 'running' })) && !caches.isFilling(awake)
      );
    },
    warm: stateIn({ running: { informers: 'watching' } }),
    holdsLease: ({ context }) => context.leadership.elector?.leads ?? false,
  },
  delays: {
    '1 s': 1000,
    drainDeadline: DRAIN_MS,
    resignDeadline: RESIGN_MS,
    standbyDelay: ({ context }) => context.leadership.elector?.standbyDelayMs ?? 0,
    retryPeriod: ({ context }) => context.leadership.elector?.election.retryPeriodMs ?? 0,
    renewDeadline: ({ context }) => context.leadership.elector?.timeLeftMs ?? 0,
  },
}).createMachine({
  id: 'root',
  context: ({ input }) => ({ ...input, charts: new Map() }),
  initial: 'running',
  states: {
    running: {
      type: 'parallel',
      on: { drained: 'resigning' },
      states: {
        informers: {
          description: 'One for each kind and namespace. This is the worst of those that some type needs.',
          invoke: { src: 'informers', input: ({ context }) => context.caches },
          on: {
            statusChanged: [
              { guard: 'someRetry', target: '.retrying' },
              { guard: 'someList', target: '.listing' },
              { target: '.watching' },
            ],
          },
          initial: 'listing',
          states: { listing: {}, watching: {}, retrying: {} },
        },
        router: {
          invoke: { src: 'router', input: ({ context, self }) => reporter(context.router, self) },
          ...lately('changed', 'routing', 'it took a change from a cache to the actors concerned', 'burst'),
        },
        pools: {
          description: 'One for each type. It spawns and retires the actors.',
          entry: 'spawnPools',
          exit: 'stopPools',
          on: { watchChanged: { actions: 'tellPools' } },
          initial: 'waiting',
          states: {
            waiting: {
              description: 'Some type waits for its caches or CRDs, or is vetoed. The others run.',
              on: { statusChanged: { guard: not('someWait'), target: 'ready' } },
            },
            ready: {
              description: 'Every type runs or is dormant.',
              on: { statusChanged: { guard: 'someWait', target: 'waiting' } },
            },
          },
        },
        writer: {
          type: 'parallel',
          invoke: { src: 'writer', input: ({ context, self }) => reporter(context.writer, self) },
          states: {
            gate: {
              on: { stoodDown: '.closed' },
              initial: 'closed',
              states: {
                closed: { description: 'It withholds every write.', on: { tookOffice: 'catchingUp' } },
                catchingUp: {
                  description: 'A type writes once its caches show all that the last leader had seen.',
                  invoke: { id: 'catchUp', src: 'catchUp', input: leadershipOf, onDone: 'open' },
                },
                open: { description: 'It makes the writes that the mode allows.' },
              },
            },
            limit: lately('overLimit', 'refusing', 'it refused a whole plan, for a slice over the limit'),
            recycling: lately('recycled', 'reusing', 'it made a create and a delete as one update'),
            order: lately(
              'ordered',
              'writing',
              "it began a plan's writes, in an order that loses no endpoint",
              'burst',
            ),
          },
        },
        role: {
          initial: 'observing',
          invoke: { id: 'leaseWatch', src: 'leaseWatch', input: leadershipOf },
          states: {
            observing: {
              description: 'The mode lets no type write, or those that may are filling their caches.',
              always: [
                { guard: 'unopposed', target: 'leading' },
                { guard: 'eligible', target: 'standingBy' },
              ],
            },
            standingBy: {
              id: 'standingBy',
              initial: 'waiting',
              states: {
                waiting: {
                  description: 'Its caches and actors are warm. It waits for the Lease to be freed or to lapse.',
                  after: { standbyDelay: { guard: 'serving', target: 'deferring' } },
                  on: { leaseChanged: { target: 'waiting', reenter: true } },
                },
                deferring: {
                  description: 'Some of its watches are down, so a replica that has all of them goes first.',
                  always: { guard: and(['serving', 'warm']), target: 'acquiring' },
                  after: { retryPeriod: { guard: 'serving', target: 'acquiring' } },
                  on: { leaseChanged: 'waiting' },
                },
                acquiring: {
                  description: 'It takes the Lease, unless another still holds it.',
                  invoke: {
                    id: 'acquire',
                    src: 'acquire',
                    input: leadershipOf,
                    onDone: [{ guard: 'holdsLease', target: '#leading' }, { target: 'waiting' }],
                  },
                },
              },
            },
            leading: {
              id: 'leading',
              entry: ['takeOffice', 'openGate'],
              on: { leaseChanged: { guard: not('holdsLease'), ...standDown } },
              initial: 'unelected',
              states: {
                unelected: { description: 'There is no election.', always: { guard: 'elects', target: 'held' } },
                held: {
                  initial: 'resting',
                  after: { renewDeadline: standDown },
                  states: {
                    resting: { description: 'The last renewal is recent.', after: { retryPeriod: 'renewing' } },
                    renewing: {
                      description: 'If no renewal succeeds before the deadline, it stands down.',
                      invoke: { id: 'renew', src: 'renew', input: leadershipOf, onDone: 'answered' },
                    },
                    answered: { type: 'final' },
                  },
                  onDone: { target: 'held', reenter: true },
                },
              },
            },
          },
        },
        work: {
          initial: 'serving',
          states: {
            serving: { description: 'Actors take their places in the work queues.', on: { stop: 'draining' } },
            draining: {
              description: 'It lets the writes under way finish.',
              invoke: { id: 'drain', src: 'drain', input: ({ context }) => context.pools, onDone: 'drained' },
              after: { drainDeadline: 'drained' },
            },
            drained: { type: 'final', entry: 'raiseDrained' },
          },
        },
      },
    },
    resigning: {
      description: 'It writes no more, and frees the Lease once its last writes are answered. Else the Lease lapses.',
      invoke: { id: 'resign', src: 'resign', input: leadershipOf, onDone: 'stopped' },
      after: { resignDeadline: 'stopped' },
    },
    stopped: { type: 'final', entry: 'abandonRequests' },
  },
});
