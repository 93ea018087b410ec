import type { Random } from './clock.ts';

export interface Backoff {
  readonly firstMs: number;
  readonly maxMs: number;
}

/** The wait after the nth failure in a row: doubling up to the cap, less up to half as jitter. */
export function backoffDelay({ firstMs, maxMs }: Backoff, failures: number, random: Random): number {
  return Math.round(Math.min(maxMs, firstMs * 2 ** Math.max(0, failures - 1)) * (1 - random() / 2));
}
