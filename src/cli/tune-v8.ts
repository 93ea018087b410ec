import { PerformanceObserver } from 'node:perf_hooks';
import { getHeapSpaceStatistics, setFlagsFromString } from 'node:v8';

/** A list's garbage would grow the young generation to four times this or more, for good, and to no gain in speed. */
const YOUNG_BYTES = 8 * 2 ** 20;
/** The old generation is collected once it has grown by the larger of these. V8 would let it grow fourfold. */
const OLD_GROWTH = { bytes: 22 * 2 ** 20, percent: 30 };
/** Above this size, room counts for more than the collections that it would save. */
const LARGE = { bytes: 150 * 2 ** 20, percent: 8 };

/**
 * Node 20 has no middle tier, and would run a change's code unoptimised for thousands of changes. Call it once the
 * caches are complete, as until then the compiler's threads would hold up the lists.
 */
export function optimiseSooner(): void {
  if (process.versions.node.startsWith('20.')) setFlagsFromString('--interrupt-budget=30000');
}

/**
 * Fits V8 to a controller: much short-lived garbage, and many functions that are warm rather than hot. A semi-space
 * size that Node is given is respected.
 */
export function tuneV8(): void {
  // The compiler's threads otherwise take as much CPU as the first minute's work.
  setFlagsFromString('--max-inlined-bytecode-size-cumulative=200');
  const ownsYoung = !/semi[-_]space/.test([...process.execArgv, process.env.NODE_OPTIONS].join());
  if (ownsYoung) setFlagsFromString('--no-parallel-scavenge');
  let inForce: string[] = [];
  new PerformanceObserver(() => {
    const spaces = new Map(getHeapSpaceStatistics().map((space) => [space.space_name, space]));
    const youngBytes = spaces.get('new_space')?.space_size ?? 0;
    const oldBytes = spaces.get('old_space')?.space_used_size ?? 0;
    const least = (oldBytes > LARGE.bytes ? LARGE : OLD_GROWTH).percent;
    const percent = Math.min(300, Math.max(least, 10 * Math.floor((10 * OLD_GROWTH.bytes) / oldBytes)));
    const flags = [`--heap-growing-percent=${percent}`];
    // The young generation's limit is fixed when Node starts, but the rate at which it grows is not.
    if (ownsYoung) flags.push(`--semi-space-growth-factor=${youngBytes < YOUNG_BYTES ? 2 : 1}`);
    for (const flag of flags) if (!inForce.includes(flag)) setFlagsFromString(flag);
    inForce = flags;
  }).observe({ entryTypes: ['gc'] });
}

/** For a command that ends within seconds, in which inlining costs the compiler's threads more than it saves. */
export function tuneV8ForOneAnswer(): void {
  setFlagsFromString('--no-turbo-inlining');
  setFlagsFromString('--no-parallel-scavenge');
}
