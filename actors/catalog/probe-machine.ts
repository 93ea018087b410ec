import type { Clock } from 'kube-troupe/unstable';
import { type AnyStateMachine, assign, fromCallback, setup } from 'xstate';
import type { Dialer } from './dial.ts';
import type { CheckResult } from './kinds.ts';
import type { ProbeSlots } from './probe-slots.ts';
import type { ProbeTarget } from './probe-targets.ts';

export interface ProbeInput {
  readonly probe: ProbeTarget;
  /** The verdict from before a restart or a failover. */
  readonly last: CheckResult | undefined;
  /** From 0 to 1: where in its period a probe with a verdict begins, so that a restart is no burst. */
  readonly phase: number;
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
      const timer = clock.setTimeout(() => done(`no answer in ${probe.timeoutMs / 1000} s`), probe.timeoutMs);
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
    count: assign(({ context: { streak }, event }) => {
      const failure = event.type === 'result' ? event.failure : undefined;
      return { failure, streak: failure === undefined ? Math.max(streak, 0) + 1 : Math.min(streak, 0) - 1 };
    }),
    notePassed: assign({ everPassed: true }),
    tell({ context: { input, failure, everPassed } }) {
      const lastTransitionTime = new Date(input.clock.now()).toISOString();
      const { target } = input.probe;
      input.emit({
        target,
        passing: failure === undefined,
        everPassed,
        lastTransitionTime,
        ...(failure && { message: failure }),
      });
    },
  },
  guards: {
    wasPassing: ({ context }) => context.input.last?.passing === true,
    wasFailing: ({ context }) => context.input.last?.passing === false,
    enoughSuccesses: ({ context }) => context.streak >= context.input.probe.successThreshold,
    enoughFailures: ({ context }) => -context.streak >= context.input.probe.failureThreshold,
  },
  delays: { due: ({ context }) => Math.max(0, Math.ceil(context.dueAt - context.input.clock.monotonic())) },
}).createMachine({
  id: 'catalog-probe',
  context: ({ input }) => ({
    input,
    dueAt: input.clock.monotonic() + (input.last ? input.phase * input.probe.periodMs : input.probe.initialDelayMs),
    streak: 0,
    failure: undefined,
    everPassed: input.last?.everPassed ?? false,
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
            { guard: 'enoughSuccesses', target: 'passing', actions: ['notePassed', 'tell'] },
            { guard: 'enoughFailures', target: 'failing', actions: 'tell' },
          ],
        },
        passing: { always: { guard: 'enoughFailures', target: 'failing', actions: 'tell' } },
        failing: { always: { guard: 'enoughSuccesses', target: 'passing', actions: ['notePassed', 'tell'] } },
      },
    },
  },
});
