import { PerformanceObserver } from 'node:perf_hooks';
import { getHeapSpaceStatistics, setFlagsFromString } from 'node:v8';

const MIB = 2 ** 20;
/**
 * `young`: a list's garbage would grow that generation to 32 MiB or more, for good, and to no gain in speed.
 * `oldGrowth`: that generation is collected once it has grown by this or by 30%. V8 would let it grow fourfold.
 */
const BYTES = { light: { young: 4 * MIB, oldGrowth: 9 * MIB }, heavy: { young: 8 * MIB, oldGrowth: 22 * MIB } };
/** Above this size, room counts for more than the collections that it would save. */
const LARGE = { bytes: 150 * MIB, percent: 6 };

export interface Work {
  readonly isLight: boolean;
  /** The first lists are under way, and may yet make it heavy. */
  readonly isListing: boolean;
}

export interface Situation extends Work {
  /** Undefined if Node was given a size for the young generation. */
  readonly youngBytes?: number;
  readonly oldBytes: number;
  readonly nodeVersion: string;
}

/** The flags that follow the work and the heap. */
export function flagsFor({ isLight, isListing, youngBytes, oldBytes, nodeVersion }: Situation): string[] {
  const { young, oldGrowth } = isLight ? BYTES.light : BYTES.heavy;
  const least = oldBytes > LARGE.bytes ? LARGE.percent : 30;
  const percent = Math.min(300, Math.max(least, 10 * Math.floor((10 * oldGrowth) / oldBytes)));
  const flags = [`--heap-growing-percent=${percent}`];
  // The young generation's limit is fixed when Node starts, but the rate at which it grows is not.
  if (youngBytes !== undefined) flags.push(`--semi-space-growth-factor=${youngBytes < young ? 2 : 1}`);
  // Node 20 has no middle tier, and would run a change's code unoptimised for thousands of changes. But light work never
  // repays the optimising compiler's memory, and its threads would hold up the lists.
  if (isListing || !nodeVersion.startsWith('20.')) return flags;
  return [...flags, ...(isLight ? ['--no-turbofan'] : ['--turbofan', '--interrupt-budget=30000'])];
}

/**
 * Fits V8 to a controller: much short-lived garbage, and many functions that are warm rather than hot. `workNow` is
 * asked after each collection. A semi-space size that Node is given is respected.
 */
export function tuneV8(workNow: () => Work = () => ({ isLight: false, isListing: true })): void {
  // The compiler's threads otherwise take as much CPU as the first minute's work.
  setFlagsFromString('--max-inlined-bytecode-size-cumulative=200');
  const ownsYoung = !/semi[-_]space/.test([...process.execArgv, process.env.NODE_OPTIONS].join());
  if (ownsYoung) setFlagsFromString('--no-parallel-scavenge');
  let inForce: string[] = [];
  new PerformanceObserver(() => {
    const spaces = new Map(getHeapSpaceStatistics().map((space) => [space.space_name, space]));
    const youngBytes = ownsYoung ? spaces.get('new_space')?.space_size : undefined;
    const oldBytes = spaces.get('old_space')?.space_used_size ?? 0;
    const flags = flagsFor({ ...workNow(), youngBytes, oldBytes, nodeVersion: process.versions.node });
    for (const flag of flags) if (!inForce.includes(flag)) setFlagsFromString(flag);
    inForce = flags;
  }).observe({ entryTypes: ['gc'] });
}

/** For a command that ends within seconds, in which inlining costs the compiler's threads more than it saves. */
export function tuneV8ForOneAnswer(): void {
  setFlagsFromString('--no-turbo-inlining');
  setFlagsFromString('--no-parallel-scavenge');
}
