import { Tally } from '../../../base/tally.ts';
import type { Quota } from './zone-quotas.ts';

/**
 * How many endpoints each zone should lend and borrow. The result is that of moving one at a time from the largest
 * surplus to the largest deficit, until either is below 0.5 or both are below 1; the cost does not grow with the moves.
 */
export function planMoves(counts: Tally, quotas: ReadonlyMap<string, Quota>): { owes: Tally; owed: Tally } {
  const surpluses = [...quotas].map(([zone, { target }]) => ({ zone, gap: counts.of(zone) - target }));
  const deficits = surpluses.map(({ zone, gap }) => ({ zone, gap: -gap }));
  const moves = Math.min(
    stepsFrom(surpluses, 0.5),
    stepsFrom(deficits, 0.5),
    Math.max(stepsFrom(surpluses, 1), stepsFrom(deficits, 1)),
  );
  return { owes: level(surpluses, moves), owed: level(deficits, moves) };
}

type Gaps = readonly { readonly zone: string; readonly gap: number }[];

/** How often a gap can be lowered by 1 while it is at least `least`. */
function steps(gap: number, least: number): number {
  return gap < least ? 0 : Math.floor(gap - least) + 1;
}

function stepsFrom(gaps: Gaps, least: number): number {
  return gaps.reduce((sum, { gap }) => sum + steps(gap, least), 0);
}

/** Each zone's part of `moves` steps that always lower the largest gap: whole levels first, then the few left over. */
function level(gaps: Gaps, moves: number): Tally {
  let [low, high] = [1, Math.ceil(Math.max(...gaps.map(({ gap }) => gap))) + 1];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (stepsFrom(gaps, middle) <= moves) high = middle;
    else low = middle + 1;
  }
  const parts = new Tally();
  for (const { zone, gap } of gaps) parts.add(zone, steps(gap, low));
  const rests = gaps.map(({ zone, gap }) => ({ zone, gap: gap - parts.of(zone) })).sort((a, b) => b.gap - a.gap);
  for (const { zone } of rests.slice(0, moves - stepsFrom(gaps, low))) parts.add(zone, 1);
  return parts;
}
