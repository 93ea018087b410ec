import { setTimeout as sleep } from 'node:timers/promises';
import { progress } from '../report/progress.ts';

/** Milliseconds on the system's monotonic clock, which V8's profiles use too. */
export const now = (): number => Number(process.hrtime.bigint()) / 1e6;

/** Starts an action per item at a fixed rate, however long the earlier ones take. */
export async function paced<T, R>(what: string, items: T[], perSecond: number, action: (item: T) => R | Promise<R>) {
  const start = now();
  const results: Promise<R>[] = [];
  for (const [index, item] of items.entries()) {
    progress.step(what, index, items.length);
    await sleep(Math.max(0, start + (index * 1000) / perSecond - now()));
    const result = Promise.resolve(action(item));
    // A failure surfaces below.
    result.catch(() => {});
    results.push(result);
  }
  return Promise.all(results);
}
