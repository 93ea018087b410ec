import type { Dice } from './dice.ts';

/** A process's flags. */
export interface Flags {
  /** Small, so that a few Pods fill several slices. */
  readonly limit: number;
  readonly concurrency: number;
  readonly batchPeriodMs: number;
  readonly pruneLeftovers: boolean;
  readonly rate: { qps: number; burst: number };
}

/** What a seed decides before anything happens. */
export interface Settings {
  readonly namespaces: readonly string[];
  /** Each namespace has watches of its own. */
  readonly namespaced: boolean;
  /** Two processes compete for the Lease. */
  readonly elect: boolean;
  /** The default, or a longer one that makes a run cheaper. */
  readonly retryPeriodMs: number;
  readonly collectionDelayMs: number;
  /** What the server cuts a list's `limit` down to. */
  readonly pageSize: number;
  /** Changed only while no process runs. */
  flags: Flags;
}

export function drawFlags(dice: Dice): Flags {
  return {
    limit: dice.pick([1, 2, 2, 3, 3, 5, 100]),
    concurrency: dice.pick([3, 4, 20]),
    batchPeriodMs: dice.pick([0, 0, 0, 200]),
    pruneLeftovers: dice.chance(0.3),
    rate: dice.pick([{ qps: 20, burst: 5 }, undefined, undefined]),
  };
}

export function drawSettings(dice: Dice): Settings {
  return {
    namespaces: dice.chance(0.3) ? ['shop', 'lab'] : ['shop'],
    namespaced: dice.chance(0.15),
    elect: dice.chance(0.3),
    retryPeriodMs: dice.pick([2000, 4500, 4500]),
    collectionDelayMs: dice.pick([0, 200, 1500]),
    pageSize: dice.pick([3, 500, 500]),
    flags: drawFlags(dice),
  };
}
