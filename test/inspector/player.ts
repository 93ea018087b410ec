import { and, assign, fromPromise, not, setup } from 'xstate';

/** A machine with one of everything that a chart can show. `types` is what `defineActor` hands a type's machine. */
export function playerMachine(types?) {
  return setup({
    types,
    guards: { loaded: () => true, muted: () => false },
    actions: { note: () => {} },
    actors: { fetchTrack: fromPromise(() => new Promise(() => {})) },
    delays: { patience: 3_600_000 },
  }).createMachine({
    id: 'player',
    context: { plays: 0 },
    initial: 'off',
    on: { unplug: '.broken' },
    states: {
      off: {
        description: 'It waits for <b>power</b>.',
        entry: 'note',
        after: { patience: 'on.last' },
        on: { changed: [{ guard: and(['loaded', not('muted')]), target: 'on' }, { actions: 'note' }] },
      },
      on: {
        type: 'parallel',
        exit: assign({ plays: 1 }),
        on: { changed: {}, 'say "hi"; <i>': 'off' },
        states: {
          last: { type: 'history', history: 'deep' },
          track: {
            initial: 'loading',
            states: {
              loading: { invoke: { src: 'fetchTrack', onDone: 'playing', onError: '#player.broken' } },
              playing: {
                after: { 1500: { target: 'playing', reenter: true } },
                always: { guard: () => false, target: 'crashed' },
              },
              crashed: {},
            },
          },
          volume: { initial: 'loud', on: { reset: '.loud' }, states: { loud: { on: { mute: 'quiet' } }, quiet: {} } },
        },
      },
      broken: { type: 'final' },
    },
  });
}
