import { expect, test } from 'vitest';
import { createMachine } from 'xstate';
import { createInSharedSystem } from '../../src/runtime/actor/shared-system.ts';

test('actors that share a system keep their timers, steps and ends to themselves', () => {
  const timers = new Set<() => void>();
  const clock: any = { setTimeout: (run) => (timers.add(run), run), clearTimeout: (run) => timers.delete(run) };
  const machine = createMachine({ initial: 'waiting', states: { waiting: { after: { 5: 'due' } }, due: {} } });
  const steps = [0, 0, 0];
  const actors = steps.map((_, n) => createInSharedSystem(machine, undefined, clock, () => steps[n]++).start());
  expect([new Set(actors.map(({ system }) => system)).size, timers.size]).toEqual([1, 3]);
  actors[1].stop();
  const [first] = timers;
  first();
  expect(timers.size).toBe(2);
  expect(actors.map((actor) => actor.getSnapshot().value)).toEqual(['due', 'waiting', 'waiting']);
  expect([steps[0], steps[2]]).toEqual([1, 0]);
});
