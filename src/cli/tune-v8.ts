import { PerformanceObserver } from 'node:perf_hooks';
import { getHeapSpaceStatistics, setFlagsFromString } from 'node:v8';

/** A list's garbage would grow the young generation to four times this or more, for good, and to no gain in speed. */
const YOUNG_BYTES = 8 * 2 ** 20;

/**
 * Fits V8 to a controller: much short-lived garbage, and many functions that are warm rather than hot. A semi-space
 * size that Node is given is respected.
 */
export function tuneV8(): void {
  // The compiler's threads otherwise take as much CPU as the first minute's work.
  setFlagsFromString('--max-inlined-bytecode-size-cumulative=200');
  if (/semi[-_]space/.test([...process.execArgv, process.env.NODE_OPTIONS].join())) return;
  setFlagsFromString('--no-parallel-scavenge');
  // The young generation's limit is fixed when Node starts, but the rate at which it grows is not.
  let grows = true;
  new PerformanceObserver(() => {
    const young = getHeapSpaceStatistics().find(({ space_name }) => space_name === 'new_space');
    const hasRoom = (young?.space_size ?? 0) < YOUNG_BYTES;
    if (grows !== hasRoom) setFlagsFromString(`--semi-space-growth-factor=${hasRoom ? 2 : 1}`);
    grows = hasRoom;
  }).observe({ entryTypes: ['gc'] });
}
