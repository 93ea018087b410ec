import { type AnyStateMachine, fromCallback, fromPromise, not, setup, stateIn } from 'xstate';
import type { Leadership } from './leadership.ts';

/** What the root's chart acts on. */
export interface RootParts {
  readonly leadership: Leadership;
  /** Every type has started, but for optional ones whose kinds the cluster does not serve. */
  readonly ready: boolean;
  /** Starts the informers, and returns the way to stop them. */
  watch(onStatus: () => void): () => void;
  /** Starts each pool whose caches are complete, and lets those that run see how far the caches have come. */
  startPools(): void;
  /** Gives no more turns, and resolves when those under way have ended. */
  drain(): Promise<void>;
  shutDown(): void;
}

export type RootEvent =
  { type: 'watchChanged' } | { type: 'poolsChecked' } | { type: 'leaseChanged' } | { type: 'stop' };

/** Well inside a Pod's default grace period. */
const DRAIN_MS = 5000;
const RESIGN_MS = 3000;

const leadershipOf = ({ context }: { context: { root: RootParts } }): Leadership => context.root.leadership;
const standDown = { target: '#standingBy', actions: 'standDown' } as const;

/** The root actor's chart. */
export const rootMachine: AnyStateMachine = setup({
  types: { context: {} as { root: RootParts }, input: {} as RootParts, events: {} as RootEvent },
  actors: {
    informers: fromCallback<RootEvent, RootParts>(({ input, sendBack }) =>
      input.watch(() => sendBack({ type: 'watchChanged' })),
    ),
    drain: fromPromise<void, RootParts>(({ input }) => input.drain()),
    leaseWatch: fromCallback<RootEvent, Leadership>(({ input, sendBack }) =>
      input.candidate?.watch(() => sendBack({ type: 'leaseChanged' })),
    ),
    acquire: fromPromise<void, Leadership>(async ({ input }) => input.candidate?.acquire()),
    renew: fromPromise<void, Leadership>(async ({ input }) => input.candidate?.renew()),
    catchUp: fromPromise<void, Leadership>(({ input, signal }) => input.catchUp(signal)),
    resign: fromPromise<void, Leadership>(({ input, signal }) => input.resign(signal)),
  },
  actions: {
    startPools: ({ context, self }) => {
      context.root.startPools();
      self.send({ type: 'poolsChecked' });
    },
    takeOffice: ({ context }) => context.root.leadership.takeOffice(),
    standDown: ({ context }) => context.root.leadership.standDown(),
    shutDown: ({ context }) => context.root.shutDown(),
  },
  guards: {
    ready: ({ context }) => context.root.ready,
    unready: ({ context }) => !context.root.ready,
    serving: stateIn({ running: { work: 'serving' } }),
    elects: ({ context }) => context.root.leadership.candidate !== undefined,
    unopposed: ({ context: { root } }) => root.leadership.role !== 'observer' && !root.leadership.candidate,
    eligible: ({ context }) => context.root.leadership.eligible,
    holdsLease: ({ context }) => context.root.leadership.candidate?.leads ?? false,
  },
  delays: {
    drainDeadline: DRAIN_MS,
    resignDeadline: RESIGN_MS,
    standbyDelay: ({ context }) => context.root.leadership.candidate?.standbyDelayMs ?? 0,
    retryPeriod: ({ context }) => context.root.leadership.candidate?.election.retryPeriodMs ?? 0,
    renewDeadline: ({ context }) => context.root.leadership.candidate?.timeLeftMs ?? 0,
  },
}).createMachine({
  id: 'root',
  context: ({ input }) => ({ root: input }),
  initial: 'running',
  states: {
    running: {
      type: 'parallel',
      invoke: { id: 'informers', src: 'informers', input: ({ context }) => context.root },
      states: {
        caches: {
          initial: 'waiting',
          on: { watchChanged: { actions: 'startPools' } },
          states: {
            waiting: {
              description: 'Some type still waits for its caches. The others have started.',
              on: { poolsChecked: { guard: 'ready', target: 'complete' } },
            },
            complete: {
              description: 'Every type has its caches.',
              on: { poolsChecked: { guard: 'unready', target: 'waiting' } },
            },
          },
        },
        role: {
          initial: 'observing',
          invoke: { id: 'leaseWatch', src: 'leaseWatch', input: leadershipOf },
          states: {
            observing: {
              description: 'It withholds every write.',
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
                  after: { standbyDelay: { guard: 'serving', target: 'acquiring' } },
                  on: { leaseChanged: { target: 'waiting', reenter: true } },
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
              type: 'parallel',
              entry: 'takeOffice',
              on: { leaseChanged: { guard: not('holdsLease'), ...standDown } },
              states: {
                lease: {
                  initial: 'unneeded',
                  states: {
                    unneeded: { description: 'There is no election.', always: { guard: 'elects', target: 'held' } },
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
                writes: {
                  initial: 'catchingUp',
                  states: {
                    catchingUp: {
                      description: 'A type writes once its caches show all that the last leader had seen.',
                      invoke: { id: 'catchUp', src: 'catchUp', input: leadershipOf, onDone: 'open' },
                    },
                    open: { description: 'It makes the writes that the mode allows.' },
                  },
                },
              },
            },
          },
        },
        work: {
          initial: 'serving',
          states: {
            serving: { description: 'It routes events and gives turns.', on: { stop: 'draining' } },
            draining: {
              description: 'It lets the writes under way finish.',
              invoke: { id: 'drain', src: 'drain', input: ({ context }) => context.root, onDone: '#root.resigning' },
              after: { drainDeadline: '#root.resigning' },
            },
          },
        },
      },
    },
    resigning: {
      description: 'It writes no more, and frees the Lease once its last writes are answered. Else the Lease lapses.',
      invoke: { id: 'resign', src: 'resign', input: leadershipOf, onDone: 'stopped' },
      after: { resignDeadline: 'stopped' },
    },
    stopped: { type: 'final', entry: 'shutDown' },
  },
});
