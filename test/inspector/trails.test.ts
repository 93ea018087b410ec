import { expect, test } from 'vitest';
import { Activity } from '../../src/inspector/history/activity.ts';
import { ENTRIES_PER_ACTOR, Trails } from '../../src/inspector/history/trails.ts';

const actors = (count: number) => Array.from({ length: count }, (_, n) => ({ type: 't', key: `a${n}` }));
const note = (error: string) => ({ type: 'crash', error, inMs: 0 }) as const;

test('a busy actor keeps its latest entries, and displaces nobody', () => {
  const trails = new Trails(200_000);
  const [quiet, busy] = actors(2);
  trails.step(quiet, 1, 'idle', []);
  for (let at = 0; at < 50_000; at++) {
    if (at % 2) trails.note(busy, at, note('x'));
    else trails.step(busy, at, 'idle', { id: 'go', count: 0 });
  }
  const kept = trails.of(busy, 0);
  expect(kept.length).toBeGreaterThanOrEqual(ENTRIES_PER_ACTOR);
  expect(kept.length).toBeLessThanOrEqual(1.25 * ENTRIES_PER_ACTOR);
  expect(kept.at(-1)).toEqual({ at: 49_999, ...note('x') });
  expect(trails.of(quiet, 1000)).toEqual([{ at: 1001, type: 'step', to: 'idle', transitions: [] }]);
});

test('all actors share one budget, and those quiet for longest go first', () => {
  const trails = new Trails(100_000);
  const [regular, ...crowd] = actors(5000);
  for (const [at, actor] of crowd.entries()) {
    trails.note(actor, at, note('x'.repeat(500)));
    if (at % 50 === 0) trails.step(regular, at, 'idle', []);
  }
  const remembered = crowd.filter((actor) => trails.of(actor, 0).length > 0);
  expect(remembered.length).toBeGreaterThan(40);
  expect(remembered.length).toBeLessThan(100_000 / 500);
  expect(remembered).toEqual(crowd.slice(-remembered.length));
  expect(trails.of(regular, 0)).toHaveLength(100);
});

test('writes are counted by whole seconds, for a minute', () => {
  const activity = new Activity();
  for (const at of [10, 999, 2500, 3100]) activity.countWrite(at);
  expect(activity.writesPerSecond(3200)).toEqual([2, 0, 1]);
  expect(activity.writesPerSecond(62_000).slice(0, 3)).toEqual([1, 1, 0]);
  expect(activity.writesPerSecond(9_000_000)).toEqual(Array(60).fill(0));
});
