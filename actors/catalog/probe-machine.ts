import type { Clock } from 'kube-troupe';
import { type AnyStateMachine, assign, enqueueActions, fromCallback, setup } from 'xstate';
import type { Dialer } from './dial.ts';
import type { CheckResult } from './kinds.ts';
import { isSilence, timedOut } from './probe-failure.ts';
import type { ProbeSlots } from './probe-slots.ts';
import type { ProbeTarget } from './probe-targets.ts';

export interface ProbeInput {
  readonly probe: ProbeTarget;
  /** The verdict from before a restart, a failover or an edit. */
  readonly last: CheckResult | undefined;
  /** The wait for the first attempt. */
  readonly delayMs: number;
  readonly dialer: Dialer;
  readonly slots: ProbeSlots;
  readonly clock: Clock;
  /** Hears each new verdict. */
  readonly emit: (result: CheckResult) => void;
}

interface ProbeContext {
  readonly input: ProbeInput;
  /** When the next attempt is due, in monotonic time. */
  readonly dueAt: number;
  /** Like results in a row: successes count up, and failures down. */
  readonly streak: number;
  readonly failure: string | undefined;
  readonly everPassed: boolean;
  /** What was last emitted. */
  readonly told: CheckResult | undefined;
}

type ProbeEvent = { type: 'granted' } | { type: 'result'; failure: string | undefined };

/** One check on one address. The verdict changes only when a threshold is reached. */
export const probeMachine: AnyStateMachine = setup({
  types: { context: {} as ProbeContext, input: {} as ProbeInput, events: {} as ProbeEvent },
  actors: {
    slot: fromCallback<ProbeEvent, ProbeInput>(({ input, sendBack }) =>
      input.slots.take(() => sendBack({ type: 'granted' })),
    ),
    attempt: fromCallback<ProbeEvent, ProbeInput>(({ input: { probe, dialer, clock }, sendBack }) => {
      const done = (failure?: string): void => sendBack({ type: 'result', failure });
      const timer = clock.setTimeout(() => done(timedOut(probe.timeoutMs)), probe.timeoutMs);
      let giveUp: (() => void) | undefined;
      try {
        giveUp = dialer(probe, done);
      } catch (error) {
        done((error as NodeJS.ErrnoException).code ?? 'the request could not be made');
      }
      return () => {
        clock.clearTimeout(timer);
        giveUp?.();
      };
    }),
  },
  actions: {
    schedule: assign({ dueAt: ({ context: { input } }) => input.clock.monotonic() + input.probe.periodMs }),
    count: assign(({ context: { streak, everPassed, told }, event }) => {
      const failure = event.type === 'result' ? event.failure : undefined;
      return failure === undefined
        ? { failure, streak: Math.max(streak, 0) + 1, everPassed: everPassed || told?.passing === true }
        : { failure, streak: Math.min(streak, 0) - 1, everPassed: everPassed && isSilence(failure) };
    }),
    tell: enqueueActions(({ context: { input, failure, everPassed, told: last }, enqueue }) => {
      const passing = failure === undefined;
      const told = {
        target: input.probe.target,
        passing,
        everPassed: everPassed || passing,
        lastTransitionTime:
          last?.passing === passing ? last.lastTransitionTime : new Date(input.clock.now()).toISOString(),
        ...(failure && { message: failure }),
      };
      enqueue.assign({ told, everPassed: told.everPassed });
      enqueue(() => input.emit(told));
    }),
  },
  guards: {
    wasPassing: ({ context }) => context.input.last?.passing === true,
    wasFailing: ({ context }) => context.input.last?.passing === false,
    enoughSuccesses: ({ context }) => context.streak >= context.input.probe.successThreshold,
    enoughFailures: ({ context }) => -context.streak >= context.input.probe.failureThreshold,
    // Holding hangs on whether there is an answer. Any other change of cause is told once in a run of failures.
    failsOtherwise: ({ context: { failure, told, streak, input } }) =>
      failure !== undefined &&
      failure !== told?.message &&
      (isSilence(failure) !== isSilence(told?.message) || -streak === input.probe.failureThreshold),
  },
  delays: { due: ({ context }) => Math.max(0, Math.ceil(context.dueAt - context.input.clock.monotonic())) },
}).createMachine({
  id: 'catalog-probe',
  context: ({ input }) => ({
    input,
    dueAt: input.clock.monotonic() + input.delayMs,
    streak: 0,
    failure: undefined,
    everPassed: input.last?.everPassed ?? false,
    told: input.last,
  }),
  type: 'parallel',
  states: {
    activity: {
      initial: 'resting',
      states: {
        resting: { after: { due: 'active' } },
        active: {
          invoke: { src: 'slot', input: ({ context }) => context.input },
          initial: 'queued',
          states: {
            queued: { description: 'It waits for a slot. That counts as no failure.', on: { granted: 'probing' } },
            probing: { entry: 'schedule', invoke: { src: 'attempt', input: ({ context }) => context.input } },
          },
          on: { result: { target: 'resting', actions: 'count' } },
        },
      },
    },
    verdict: {
      initial: 'unknown',
      states: {
        unknown: {
          description: 'The address takes no traffic yet.',
          always: [
            { guard: 'wasPassing', target: 'passing' },
            { guard: 'wasFailing', target: 'failing' },
            { guard: 'enoughSuccesses', target: 'passing', actions: 'tell' },
            { guard: 'enoughFailures', target: 'failing', actions: 'tell' },
          ],
        },
        passing: { always: { guard: 'enoughFailures', target: 'failing', actions: 'tell' } },
        failing: {
          always: [
            { guard: 'enoughSuccesses', target: 'passing', actions: 'tell' },
            { guard: 'failsOtherwise', actions: 'tell' },
          ],
        },
      },
    },
  },
});
