import fc from 'fast-check';
import { expect, it } from 'vitest';
import { VirtualClock } from '../../src/sim/virtual-clock.ts';
import { sleep } from '../../src/base/clock.ts';

it('fires the timers that were not cleared, each at its time, and ties in the order set', async () => {
  const timers = fc.array(fc.record({ ms: fc.nat(20), cleared: fc.boolean() }), { maxLength: 60 });
  const property = fc.asyncProperty(timers, async (given) => {
    const clock = new VirtualClock();
    const fired: number[][] = [];
    const handles = given.map(({ ms }, i) => clock.setTimeout(() => fired.push([clock.monotonic(), i]), ms));
    given.forEach(({ cleared }, i) => cleared && clock.clearTimeout(handles[i]));
    await clock.advance(20);
    const kept = given.flatMap(({ ms, cleared }, i) => (cleared ? [] : [[ms, i] as const]));
    expect(fired).toEqual(kept.toSorted((a, b) => a[0] - b[0]));
    expect(clock.pendingTimers).toBe(0);
  });
  await fc.assert(property, { seed: 1 });
});

it('stops at the time asked for, and keeps later timers', async () => {
  const clock = new VirtualClock({ startAt: 1000 });
  clock.setTimeout(() => {}, 11);
  await clock.advance(10);
  expect([clock.now(), clock.monotonic(), clock.pendingTimers]).toEqual([1010, 10, 1]);
});

it('advances further than one timer reaches, and never fires early', async () => {
  const clock = new VirtualClock();
  const fired: number[] = [];
  for (const ms of [0.25, 2 ** 31 - 1]) clock.setTimeout(() => fired.push(clock.monotonic()), ms);
  await clock.advance(2 ** 33);
  expect([fired, clock.monotonic()]).toEqual([[1, 2 ** 31 - 1], 2 ** 33]);
});

it('runs promise continuations, however deep, before deferred callbacks, and those before timers', async () => {
  const clock = new VirtualClock();
  const order: string[] = [];
  const deep = async () => {
    await sleep(clock, 0);
    clock.defer(() => order.push('deferred'));
    for (let i = 0; i < 100; i++) await Promise.resolve();
    order.push('continuation');
  };
  void deep();
  clock.setTimeout(() => order.push('timer'), 0);
  await clock.flush();
  expect(order).toEqual(['continuation', 'deferred', 'timer']);
});

it('rejects on a loop that never waits, and on a negative step', async () => {
  const clock = new VirtualClock({ maxCallbacksPerInstant: 100 });
  const spin = () => clock.defer(spin);
  spin();
  await expect(clock.flush()).rejects.toThrow('loops without waiting');
  await expect(clock.advance(-1)).rejects.toThrow(RangeError);
});
