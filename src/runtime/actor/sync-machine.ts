import { type AnyStateMachine, and, assign, fromPromise, not, setup } from 'xstate';
import { asError } from '../../base/as-error.ts';
import { type Backoff, backoffDelay } from '../../base/backoff.ts';
import { type Clock, LONGEST_TIMER_MS, type Random } from '../../base/clock.ts';
import { TokenBucket } from '../../base/token-bucket.ts';
import type { ActorType } from '../actor-type.ts';
import { TerminalError } from '../terminal-error.ts';
import { needsRetry, type Outcome, pauseFor } from '../writes/outcome.ts';
import type { Rivalry } from '../writes/rivalry.ts';
import type { Tracker } from '../writes/tracker.ts';
import type { Mailbox } from './mailbox.ts';

/** What the chart has done, at the edge. Each step that takes time answers with an event. */
export interface SyncEffects {
  readonly mayWrite: boolean;
  readonly aborting: boolean;
  /** When the type has asked to run again, in monotonic time. */
  readonly asked: { readonly dueAt?: number } | undefined;
  /** A worker is free, and nobody waits for one. */
  readonly workerFree: boolean;
  takeWorker(): void;
  enqueue(): void;
  leaveQueue(): void;
  reread(): Promise<void>;
  /** Answers with `planned`, after `promised` if the type's code takes its time. */
  plan(): void;
  /** Aborts the call, and answers with `planned` in its place. */
  timeOut(): void;
  /** Answers with `answered`. */
  write(): void;
  crash(error: Error, restartInMs: number): void;
  restart(): void;
  retry(outcome: Outcome, failures: number, inMs: number): void;
}

export interface SyncInput {
  readonly type: Pick<ActorType, 'batch' | 'timeoutMs'>;
  readonly clock: Clock;
  readonly random: Random;
  readonly mailbox: Mailbox;
  /** The actor's objects, an entry for each output. */
  readonly trackers: readonly Tracker[];
  readonly rivalry: Rivalry;
  readonly effects: SyncEffects;
}

interface SyncContext extends SyncInput {
  readonly pace: TokenBucket;
  /** What the type's code threw in the last plan. */
  readonly error?: Error;
  /** The last plan or live read, if that is to be tried again. */
  readonly failed?: Outcome;
  /** Each in a row. */
  readonly failures: number;
  readonly lateEchoes: number;
  readonly crashes: number;
  readonly crashedAt: number;
  /** Before a retry or a restart. */
  readonly delayMs: number;
}

export type SyncEvent =
  /** The subject, an input or, by another hand, an owned object. */
  | { type: 'changed' }
  | { type: 'dequeued' }
  | { type: 'promised' }
  | { type: 'planned'; writes: boolean; error?: Error }
  /** The root is through with the plan. `error` if the type threw, or the plan broke a rule. */
  | { type: 'answered'; outcome?: Outcome; error?: Error }
  /** The watch has shown all of the actor's writes. */
  | { type: 'echoed' };

/** For retries and for restarts. */
const BACKOFF: Backoff = { firstMs: 250, maxMs: 60_000 };
/** A crash this long after the last one starts the back-off afresh. */
const FORGIVEN_MS = 2 * BACKOFF.maxMs;
/** How long an own write may take to show in the watch. It doubles while the watch stays behind. */
const ECHO: Backoff = { firstMs: 5000, maxMs: 300_000 };
/** Plans with writes, and requeues. Every write reaches every Node, so the changes of a Service that never rests share theirs. */
const PACE = { burst: 10, refillMs: 100 };

type Answer = SyncEvent & { type: 'answered' };
type Args = { readonly context: SyncContext };

const until = (at: number, { context }: Args): number =>
  Math.min(LONGEST_TIMER_MS, Math.max(0, Math.ceil(at - context.clock.monotonic())));
const echoPending = ({ context }: Args): boolean => context.trackers.some((tracker) => tracker.awaitsEcho);
const requeueDelay = (args: Args): number => until(args.context.effects.asked?.dueAt ?? Infinity, args);
const echoIsLate = (args: Args): boolean => echoPending(args) && echoDeadline(args) === 0;

function batchPeriod({ context: { mailbox, type, pace, clock } }: Args): number {
  return mailbox.urgent ? 0 : Math.max(type.batch?.ms ?? 0, pace.waitMs(clock.monotonic()));
}

/** The time left for the oldest write that the watch has yet to show. */
function echoDeadline(args: Args): number {
  const { trackers, lateEchoes } = args.context;
  const oldest = trackers.reduce((min, tracker) => Math.min(min, tracker.awaitsEchoSince), Infinity);
  return until(oldest + backoffDelay(ECHO, lateEchoes + 1, () => 0), args);
}

function retryDelay(args: Args): number {
  const { failed, failures, random, trackers } = args.context;
  // One conflict is ordinary, and a live read settles it.
  if (failed?.result === 'stale' && failures === 0) return 0;
  // The first pause for load may end early.
  const paused = failed?.result === 'throttled' && failures === 0 ? [] : trackers;
  const pauses = paused.flatMap(({ pauses }) => [...(pauses?.values() ?? [])].map((it) => until(it.until, args)));
  const reads = failed?.failures.map(({ write, error }) => (write ? 0 : pauseFor(error))) ?? [];
  return Math.max(backoffDelay(BACKOFF, failures + 1, random), ...pauses, ...reads);
}

/** How long to leave a rival's write as it is; 0 if anything else has changed. */
function yieldDelay(args: Args): number {
  return args.context.mailbox.repairOnly ? Math.min(args.context.rivalry.holdMs, requeueDelay(args)) : 0;
}

const sync = setup({
  types: { context: {} as SyncContext, input: {} as SyncInput, events: {} as SyncEvent },
  actors: { liveRead: fromPromise<void, SyncEffects>(({ input }) => input.reread()) },
  actions: {
    takeWorker: ({ context }) => context.effects.takeWorker(),
    enqueue: ({ context }) => context.effects.enqueue(),
    leaveQueue: ({ context }) => context.effects.leaveQueue(),
    plan: ({ context }) => context.effects.plan(),
    timeOut: ({ context }) => context.effects.timeOut(),
    // An invoked promise would make and stop a child actor for every write.
    askRootToWrite: ({ context: { pace, clock, effects } }) => {
      pace.take(clock.monotonic());
      effects.write();
    },
    keepPace: ({ context: { pace, clock } }) => void pace.take(clock.monotonic()),
    noteLateEcho: assign({ lateEchoes: (args) => args.context.lateEchoes + Number(echoIsLate(args)) }),
    noteResult: assign((args) => {
      const [{ failures, lateEchoes }, { outcome, error }] = [args.context, args.event as Answer];
      const failed = outcome && needsRetry(outcome) ? outcome : undefined;
      return { error, failed, failures: failed ? failures : 0, lateEchoes: echoPending(args) ? lateEchoes : 0 };
    }),
    noteFailedRead: assign((_, thrown: unknown) => ({
      error: undefined,
      failed: { result: 'failed' as const, made: [], failures: [{ error: asError(thrown) }] },
    })),
    countFailure: assign((args) => ({ failures: args.context.failures + 1, delayMs: retryDelay(args) })),
    reportRetry: ({ context: { effects, failed, failures, delayMs } }) =>
      failed && effects.retry(failed, failures, delayMs),
    countCrash: assign(({ context: { clock, random, crashes: before, crashedAt } }) => {
      const crashes = clock.monotonic() - crashedAt < FORGIVEN_MS ? before + 1 : 1;
      return { crashes, crashedAt: clock.monotonic(), delayMs: backoffDelay(BACKOFF, crashes, random) };
    }),
    abort: ({ context: { effects, error, delayMs } }) => effects.crash(asError(error), delayMs),
    restart: ({ context }) => context.effects.restart(),
  },
  guards: {
    canWait: (args) => batchPeriod(args) > 0,
    workerFree: (args) => args.context.effects.workerFree && batchPeriod(args) + yieldDelay(args) === 0,
    contested: (args) => yieldDelay(args) > 0,
    moreThanRepair: ({ context }) => !context.mailbox.repairOnly,
    urgent: ({ context }) => context.mailbox.urgent,
    inDoubt: (args) => args.context.trackers.some((tracker) => tracker.inDoubt) || echoIsLate(args),
    hasWrites: ({ event }) => event.type === 'planned' && event.writes,
    // Nearly every write ends so, and there is then nothing to note.
    routine: (args) => {
      const [{ context }, { outcome, error }] = [args, args.event as Answer];
      const clean = !error && !context.error && context.failures + context.lateEchoes === 0;
      return clean && outcome?.result === 'written' && !context.effects.aborting;
    },
    threw: ({ context: { error } }) => error !== undefined && !(error instanceof TerminalError),
    failed: ({ context }) => context.failed !== undefined,
    blocked: ({ context }) => context.error !== undefined,
    aborting: ({ context }) => context.effects.aborting,
    withheld: ({ context }) => !context.effects.mayWrite,
    requeued: ({ context }) => context.effects.asked?.dueAt !== undefined,
    echoPending,
  },
  delays: {
    batchPeriod,
    echoDeadline,
    requeueDelay: (args) => Math.max(requeueDelay(args), args.context.pace.waitMs(args.context.clock.monotonic())),
    yieldDelay,
    timeout: ({ context }) => context.type.timeoutMs,
    retryDelay: ({ context }) => context.delayMs,
    restartDelay: ({ context }) => context.delayMs,
  },
});

const changed = [{ guard: 'canWait', target: 'batching' }, { target: 'queued' }] as const;
/** Only where nothing else is waiting to be written. */
const atRest = { changed: [{ guard: 'contested', target: 'yielding' }, ...changed] } as const;
const planned = [
  { guard: 'hasWrites', target: 'writing' },
  { target: 'done', actions: 'noteResult' },
] as const;
const rest = [{ guard: 'requeued', target: 'scheduled' }, { target: 'idle' }] as const;

/** How every actor's objects are written, and how it is supervised. A type's own code never runs inside it unguarded. */
export const syncMachine: AnyStateMachine = sync.createMachine({
  id: 'sync',
  context: ({ input }) => ({
    ...input,
    pace: new TokenBucket(PACE),
    failures: 0,
    lateEchoes: 0,
    crashes: 0,
    crashedAt: -Infinity,
    delayMs: 0,
  }),
  initial: 'idle',
  states: {
    idle: {
      description: 'Its objects are right.',
      tags: 'settled',
      on: { changed: [{ guard: 'workerFree', target: 'syncing', actions: 'takeWorker' }, ...atRest.changed] },
    },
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
      description: "It waits in its type's work queue. Fresh changes go before start-up work and retries.",
      entry: 'enqueue',
      on: {
        changed: { actions: 'enqueue' },
        dequeued: [{ guard: 'inDoubt', target: 'syncing.rereading' }, { target: 'syncing.planning' }],
      },
    },
    syncing: {
      description: "It holds one of its type's workers. Changes wait in its mailbox.",
      initial: 'planning',
      exit: 'leaveQueue',
      states: {
        rereading: {
          description: 'A write had an unknown result, or never showed in the watch, so its tracker asks the server.',
          entry: 'noteLateEcho',
          invoke: {
            id: 'liveRead',
            src: 'liveRead',
            input: ({ context }) => context.effects,
            onDone: 'planning',
            onError: {
              target: 'done',
              actions: { type: 'noteFailedRead', params: ({ event }: { event: { error: unknown } }) => event.error },
            },
          },
        },
        planning: {
          description: 'Its type says what is desired, and its outputs work out the writes.',
          entry: 'plan',
          on: { promised: 'consulting', planned },
        },
        consulting: {
          description: 'Its type has promised an answer.',
          after: { timeout: { actions: 'timeOut' } },
          on: { planned },
        },
        writing: {
          description: 'The root checks the plan, orders its writes and makes them. Its tracker notes each reply.',
          entry: 'askRootToWrite',
          on: {
            answered: [
              { guard: and(['routine', 'echoPending']), target: '#sync.awaitingEcho' },
              { guard: and(['routine', not('withheld'), not('requeued')]), target: '#sync.idle' },
              { target: 'done', actions: 'noteResult' },
            ],
          },
        },
        done: { type: 'final' },
      },
      onDone: [
        { guard: 'threw', target: 'crashed', actions: ['countCrash', 'abort'] },
        { guard: 'failed', target: 'backingOff' },
        { guard: 'blocked', target: 'blocked' },
        { guard: 'aborting', target: 'aborting' },
        { guard: and(['withheld', not('requeued')]), target: 'observing' },
        { guard: 'echoPending', target: 'awaitingEcho' },
        ...rest,
      ],
    },
    awaitingEcho: {
      description: 'Its writes are made, and its tracker builds on them. The watch has yet to show them.',
      after: { echoDeadline: 'queued' },
      on: { echoed: rest, ...atRest },
    },
    scheduled: {
      description: 'It has nothing more to write, and has asked to look again later.',
      tags: 'settled',
      after: { requeueDelay: { target: 'queued', actions: 'keepPace' } },
      on: atRest,
    },
    blocked: { description: 'It met a terminal error, and waits for a change.', on: { changed } },
    backingOff: {
      description: 'A write or a read failed. It tries again, without end.',
      entry: ['countFailure', 'reportRetry'],
      after: { retryDelay: 'queued' },
      on: { changed },
    },
    aborting: {
      description: "A call that was aborted has yet to end. Until then none of its type's code runs.",
      on: { changed },
    },
    crashed: {
      description: 'Its type threw. It restarts from the caches after a back-off, or once its subject changes.',
      exit: 'restart',
      after: { restartDelay: 'queued' },
      on: { changed: { guard: 'urgent', target: 'queued' } },
    },
  },
});
