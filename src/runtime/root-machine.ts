import { type AnyStateMachine, fromCallback, fromPromise, setup } from 'xstate';

/** What the root's chart acts on. */
export interface RootParts {
  /** The mode lets some type write. */
  readonly writes: boolean;
  /** Every type has started, but for optional ones whose kinds the cluster does not serve. */
  readonly ready: boolean;
  /** Starts the informers, and returns the way to stop them. */
  watch(onStatus: () => void): () => void;
  /** Starts each pool whose caches are complete. */
  startPools(): void;
  /** Gives no more turns, and resolves when those under way have ended. */
  drain(): Promise<void>;
  shutDown(): void;
}

export type RootEvent = { type: 'watchChanged' } | { type: 'poolsChecked' } | { type: 'stop' };

/** Well inside a Pod's default grace period. */
const DRAIN_MS = 5000;

/** The root actor's chart. */
export const rootMachine: AnyStateMachine = setup({
  types: { context: {} as { root: RootParts }, input: {} as RootParts, events: {} as RootEvent },
  actors: {
    informers: fromCallback<RootEvent, RootParts>(({ input, sendBack }) =>
      input.watch(() => sendBack({ type: 'watchChanged' })),
    ),
    drain: fromPromise<void, RootParts>(({ input }) => input.drain()),
  },
  actions: {
    startPools: ({ context, self }) => {
      context.root.startPools();
      self.send({ type: 'poolsChecked' });
    },
    shutDown: ({ context }) => context.root.shutDown(),
  },
  guards: {
    ready: ({ context }) => context.root.ready,
    unready: ({ context }) => !context.root.ready,
    writes: ({ context }) => context.root.writes,
  },
  delays: { drainDeadline: DRAIN_MS },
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
          states: {
            observing: {
              description: 'It withholds every write.',
              always: { guard: 'writes', target: 'leading' },
            },
            leading: { description: 'It makes the writes that the mode allows.', tags: 'writing' },
          },
        },
        work: {
          initial: 'serving',
          states: {
            serving: { description: 'It routes events and gives turns.', on: { stop: 'draining' } },
            draining: {
              description: 'It lets the writes under way finish.',
              invoke: { id: 'drain', src: 'drain', input: ({ context }) => context.root, onDone: '#root.stopped' },
              after: { drainDeadline: '#root.stopped' },
            },
          },
        },
      },
    },
    stopped: { type: 'final', entry: 'shutDown' },
  },
});
