import { type AnyStateMachine, assign, setup } from 'xstate';

export const DEFAULT_HOLD_SECONDS = 10;

/** Starts a hold. While one runs, it starts it anew only if `of` or the length differs. */
export interface Recovered {
  readonly type: 'recovered';
  readonly holdMs: number;
  /** What has to stay ready, where there is a choice. */
  readonly of?: number;
}

const holds = setup({
  types: { context: {} as { hold?: Recovered }, events: {} as Recovered },
  actions: { noteHold: assign({ hold: ({ event }) => event }) },
  guards: { otherHold: ({ context: { hold }, event }) => hold?.holdMs !== event.holdMs || hold.of !== event.of },
  delays: { hold: ({ event }) => event.holdMs },
});

/** A parallel machine in whose regions `holding` may be used. */
export function machineWithHold(id: string, states: Readonly<Record<string, object>>): AnyStateMachine {
  return holds.createMachine({ id, type: 'parallel', context: {}, states });
}

/** The state `holding`, on the way back from a failover. It leads to `returning`, unless one of `on` comes first. */
export function holding(description: string, on: Readonly<Record<string, string>>): object {
  return {
    description,
    entry: 'noteHold',
    after: { hold: 'returning' },
    on: { ...on, recovered: { guard: 'otherHold', target: 'holding', reenter: true } },
  };
}
