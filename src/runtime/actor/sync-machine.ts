import { type AnyStateMachine, fromPromise, setup } from 'xstate';
import type { Plan } from '../../kube/changeset.ts';
import type { Outcome } from './scope.ts';
import { needsRetry, type Sync } from './sync.ts';

export type StandardEvent =
  /** The subject, an input or, by another hand, an owned object. */
  | { type: 'changed' }
  | { type: 'turn' }
  | { type: 'planned' }
  /** The root is through with the plan. */
  | { type: 'answered'; outcome: Outcome }
  /** The plan breaks one of the root's rules. */
  | { type: 'refused'; error: unknown }
  /** The watch has shown all of the actor's writes. */
  | { type: 'echoed' };

const standard = setup({
  types: { context: {} as { sync: Sync }, input: {} as Sync, events: {} as StandardEvent },
  actors: {
    liveRead: fromPromise<void, Sync>(({ input }) => input.reread()),
    planner: fromPromise<Plan, Sync>(({ input }) => input.promised ?? Promise.resolve({})),
  },
  actions: {
    requestTurn: ({ context }) => context.sync.requestTurn(),
    endTurn: ({ context }) => context.sync.endTurn(),
    plan: ({ context, self }) => {
      context.sync.plan();
      self.send({ type: 'planned' });
    },
    accept: ({ context, self }, plan: Plan) => {
      context.sync.accept(plan);
      self.send({ type: 'planned' });
    },
    // An invoked promise would make and stop a child actor for every write.
    askRootToWrite: ({ context, self }) => {
      const tell = (event: StandardEvent): void => {
        if (self.getSnapshot().status === 'active') self.send(event);
      };
      context.sync.write().then(
        (outcome) => tell({ type: 'answered', outcome }),
        (error: unknown) => tell({ type: 'refused', error }),
      );
    },
    crash: (_, error: unknown) => {
      throw error;
    },
    block: ({ context }, thrown: unknown) => context.sync.block(thrown),
    giveUp: ({ context }) => {
      const { timeoutMs } = context.sync.member.type;
      throw new Error(
        `no answer came in ${timeoutMs} ms; it restarts once that call ends, which scope.signal asks of it`,
      );
    },
    report: ({ context }, outcome: Outcome) => context.sync.report(outcome),
    reportError: ({ context }, error: unknown) => context.sync.rereadFailed(error),
  },
  guards: {
    canWait: ({ context }) => context.sync.batchDelayMs > 0,
    contested: ({ context }) => context.sync.yieldDelayMs > 0,
    moreThanRepair: ({ context }) => !context.sync.member.mailbox.repairOnly,
    urgent: ({ context }) => context.sync.member.mailbox.urgent,
    inDoubt: ({ context }) => context.sync.needsLiveRead,
    promised: ({ context }) => context.sync.promised !== undefined,
    blocked: ({ context }) => context.sync.blockedBy !== undefined,
    requeued: ({ context }) => context.sync.member.dueAt !== undefined,
    hasWrites: ({ context }) => context.sync.hasWrites,
    failed: (_, outcome: Outcome) => needsRetry(outcome),
    withheld: ({ context }) => !context.sync.member.mayWrite,
    echoPending: ({ context }) => context.sync.awaitsEcho,
  },
  delays: {
    batchPeriod: ({ context }) => context.sync.batchDelayMs,
    echoDeadline: ({ context }) => context.sync.echoDelayMs,
    timeout: ({ context }) => context.sync.member.type.timeoutMs,
    requeueDelay: ({ context }) => context.sync.requeueDelayMs,
    yieldDelay: ({ context }) => context.sync.yieldDelayMs,
    retryDelay: ({ context }) => context.sync.retryDelayMs,
  },
});

const errorOf = ({ event }: { event: { error: unknown } }): unknown => event.error;
const outcomeOf = ({ event }: { event: { outcome: Outcome } }): Outcome => event.outcome;
const report = { type: 'report', params: outcomeOf } as const;

/** The chart of every type that has a planner. */
export function standardMachine(id: string): AnyStateMachine {
  const changed = [{ guard: 'canWait', target: 'batching' }, { target: 'queued' }] as const;
  // Only where nothing else is waiting to be written.
  const atRest = { changed: [{ guard: 'contested', target: 'yielding' }, ...changed] } as const;
  const planned = [{ guard: 'hasWrites', target: 'writing' }, { target: 'done' }] as const;
  const rest = [{ guard: 'requeued', target: 'scheduled' }, { target: 'idle' }] as const;
  return standard.createMachine({
    id,
    context: ({ input }) => ({ sync: input }),
    initial: 'idle',
    states: {
      idle: { description: 'Its objects are right.', tags: 'settled', on: atRest },
      observing: { description: 'It plans, and the root withholds the writes.', tags: 'settled', on: { changed } },
      batching: {
        description: 'It collects changes: for the batch period, or for 100 ms if it has been writing without pause.',
        after: { batchPeriod: 'queued' },
        on: { changed: { guard: 'urgent', target: 'queued' } },
      },
      yielding: {
        description: 'Another controller writes its objects, so it repairs them ever more slowly. Nothing else waits.',
        after: { yieldDelay: 'queued' },
        on: { changed: { guard: 'moreThanRepair', target: 'queued' } },
      },
      queued: {
        description: 'It waits for a turn. Fresh changes go before start-up work and retries.',
        entry: 'requestTurn',
        on: {
          changed: { actions: 'requestTurn' },
          turn: [{ guard: 'inDoubt', target: 'syncing.rereading' }, { target: 'syncing.planning' }],
        },
      },
      syncing: {
        description: 'It holds a turn. Changes wait in its mailbox.',
        initial: 'planning',
        exit: 'endTurn',
        states: {
          rereading: {
            description: 'A write had an unknown result, or never showed in the watch, so it asks the server.',
            invoke: {
              id: 'liveRead',
              src: 'liveRead',
              input: ({ context }) => context.sync,
              onDone: 'planning',
              onError: {
                target: `#${id}.backingOff`,
                actions: { type: 'reportError', params: errorOf },
              },
            },
          },
          planning: {
            description: 'It works out the writes from what changed.',
            entry: 'plan',
            on: { planned: [{ guard: 'promised', target: 'consulting' }, ...planned] },
          },
          consulting: {
            description: 'Its planner has promised an answer.',
            invoke: {
              id: 'planner',
              src: 'planner',
              input: ({ context }) => context.sync,
              onDone: { actions: { type: 'accept', params: ({ event }) => event.output } },
              onError: { target: 'done', actions: { type: 'block', params: errorOf } },
            },
            after: { timeout: { actions: 'giveUp' } },
            on: { planned },
          },
          writing: {
            description: 'The root checks the plan, orders its writes and makes them.',
            entry: 'askRootToWrite',
            on: {
              answered: [
                { guard: { type: 'failed', params: outcomeOf }, target: `#${id}.backingOff`, actions: report },
                { target: 'done', actions: report },
              ],
              refused: { actions: { type: 'crash', params: errorOf } },
            },
          },
          done: { type: 'final' },
        },
        onDone: [
          { guard: 'blocked', target: 'blocked' },
          { guard: 'withheld', target: 'observing' },
          { guard: 'echoPending', target: 'awaitingEcho' },
          ...rest,
        ],
      },
      awaitingEcho: {
        description: 'Its writes are made, and it builds on them. The watch has yet to show them.',
        after: { echoDeadline: 'queued' },
        on: { echoed: rest, ...atRest },
      },
      scheduled: {
        description: 'Its objects are right, and it has asked to look again later.',
        tags: 'settled',
        after: { requeueDelay: 'queued' },
        on: atRest,
      },
      blocked: { description: 'It met a terminal error, and waits for a change.', on: { changed } },
      backingOff: {
        description: 'A write or a read failed. It tries again, without end.',
        after: { retryDelay: 'queued' },
        on: { changed },
      },
    },
  });
}
