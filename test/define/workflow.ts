import { assign, fromPromise, setup } from 'xstate';

/** A `machine` that takes each of two steps that the status does not list as done. */
export const workflow = (step) => (types) =>
  setup({ types: types() }).createMachine({
    context: ({ input }) => ({ scope: input, done: input.subject.status?.done ?? [] }),
    on: { changed: {} },
    initial: 'choosing',
    states: {
      choosing: { always: [{ guard: ({ context }) => context.done.length < 2, target: 'working' }, 'finished'] },
      working: {
        invoke: {
          input: ({ context }) => context,
          src: fromPromise(async ({ input: { scope, done } }) => {
            const name = ['backup', 'migrate'][done.length];
            await step(name, scope);
            return [...done, name];
          }),
          onDone: { target: 'choosing', actions: assign({ done: ({ event }) => event.output }) },
        },
        exit: ({ context, event }) => event.output && context.scope.publish({ status: { done: event.output } }),
      },
      finished: {},
    },
  });
