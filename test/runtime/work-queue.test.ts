import { expect, test } from 'vitest';
import { WorkQueue } from '../../src/runtime/actor/work-queue.ts';
import { VirtualClock } from '../../src/testing.ts';

function queueOf(size) {
  const clock = new VirtualClock();
  const queue = new WorkQueue(size, clock, () => {});
  const served = [];
  /** One that `holds` keeps its turn until the test ends it. */
  const ask = (name, lane, holds = false, namespace = '') => {
    const taker = {
      namespace,
      work() {
        served.push(name);
        if (!holds) queue.leave(taker);
      },
    };
    queue.add(taker, lane);
    return taker;
  };
  return { clock, queue, served, ask };
}

test('a fresh change goes before start-up work that asked first', async () => {
  const { clock, served, ask } = queueOf(1);
  ask('old-1', 'background');
  ask('old-2', 'background');
  ask('fresh', 'fresh');
  await clock.flush();
  expect(served).toEqual(['fresh', 'old-1', 'old-2']);
});

test('asking again moves a taker to the fresh lane, never back, and gives one turn', async () => {
  const { clock, queue, served, ask } = queueOf(1);
  ask('old', 'background');
  const changed = ask('changed', 'background');
  queue.add(changed, 'fresh');
  queue.add(changed, 'background');
  await clock.flush();
  expect([served, queue.stats.adds]).toEqual([['changed', 'old'], 2]);
});

test('start-up work takes half of the places, and no more run than there are places', async () => {
  const { clock, served, ask } = queueOf(4);
  for (const name of ['a', 'b', 'c']) ask(name, 'background', true);
  await clock.flush();
  for (const name of ['fresh-1', 'fresh-2', 'fresh-3']) ask(name, 'fresh', true);
  await clock.flush();
  expect(served).toEqual(['a', 'b', 'fresh-1', 'fresh-2']);
});

test('a flood of fresh changes does not starve the rest', async () => {
  const { clock, served, ask } = queueOf(1);
  ask('old', 'background');
  for (let at = 0; at < 50; at++) ask('fresh', 'fresh');
  await clock.flush();
  expect(served.slice(0, 8)).toContain('old');
});

test('a drain waits for the turns under way, and gives no more', async () => {
  const { clock, queue, served, ask } = queueOf(1);
  const running = ask('running', 'fresh', true);
  ask('waiting', 'fresh');
  await clock.flush();
  void queue.drain().then(() => served.push('drained'));
  await clock.flush();
  expect(served).toEqual(['running']);
  queue.leave(running);
  await clock.flush();
  expect(served).toEqual(['running', 'drained']);
});

test.each(['fresh', 'background'])('a namespace whose %s work hangs leaves places for the others', async (lane) => {
  const { clock, served, ask } = queueOf(20);
  for (let n = 0; n < 40; n++) for (const name of ['hung', 'stuck']) ask(name, lane, true, name);
  for (let n = 0; n < 30; n++) ask('calm', lane, false, 'calm');
  await clock.flush();
  ask('late', 'fresh', false, 'late');
  await clock.flush();
  expect([served.filter((name) => name === 'calm').length, served.at(-1)]).toEqual([30, 'late']);
});

test('namespaces take turns', async () => {
  const { clock, served, ask } = queueOf(1);
  for (const name of ['a', 'a', 'a', 'b', 'c', 'b']) ask(name, 'fresh', false, name);
  await clock.flush();
  expect(served.join('')).toBe('abcaba');
});
