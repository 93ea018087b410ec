import fc from 'fast-check';
import { expect, test } from 'vitest';
import { assign, createMachine, fromPromise } from 'xstate';
import { serviceMachine } from '../../actors/service/machine.ts';
import { OwnMachine } from '../../src/runtime/actor/own-machine.ts';
import { isOnlyStates, RememberedMachine } from '../../src/runtime/actor/remembered-machine.ts';

const nested = createMachine({
  initial: 'outer',
  on: { 'reset.*': '.outer' },
  states: {
    outer: { initial: 'a', states: { a: { on: { go: 'b', stay: {} } }, b: { type: 'final' } }, onDone: 'after' },
    after: { on: { go: 'over', stay: { target: 'after', reenter: true } } },
    over: { type: 'final' },
  },
});

test.each([
  [serviceMachine, ['allReady', 'someUnready', 'noneReady', 'selectorLost', 'selectorSet', 'letGo']],
  [nested, ['go', 'stay', 'reset.now']],
])('a remembered machine hears, moves and reports as a running one does (case %#)', (machine, types) => {
  expect(isOnlyStates(machine)).toBe(true);
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...types, 'unknown', 'show', 'show'), { maxLength: 12 }), (script) => {
      const story = (make) => {
        const told = [];
        const run = make({ show: (step) => told.push(step.taken ? { ...step, taken: step.taken.map(nameOf) } : step) });
        for (const type of script) told.push(type === 'show' ? run.show() : run.send({ type }), run.regions);
        run.stop();
        return [...told, types.map((type) => run.send({ type }))];
      };
      const running = (host) => {
        const real = new OwnMachine(machine, undefined, host);
        return (real.start({ next() {}, error() {} }), real);
      };
      expect(story((host) => new RememberedMachine(machine, host))).toEqual(story(running));
    }),
    { seed: 1, numRuns: 200 },
  );
});

function nameOf({ source, eventType }) {
  return `${source.id} ${eventType}`;
}

test.each<[object, object?]>([
  [{ on: { go: { guard: () => true, target: 'b' } } }],
  [{ entry: () => {} }],
  [{ after: { 5: 'b' } }],
  [{ on: { go: { actions: assign({}) } } }],
  [{ always: { guard: () => false, target: 'b' } }],
  [{ initial: 'c', states: { c: {}, last: { type: 'history' } } }],
  [{ initial: 'c', states: { c: { invoke: { src: fromPromise(async () => {}) } } } }],
  [{}, { context: () => ({}) }],
])('a machine that decides, acts or recalls is run for each actor (case %#)', (a, more) => {
  expect(isOnlyStates(createMachine({ initial: 'a', states: { a, b: {} }, ...more }))).toBe(false);
});
