import type { Endpoint } from '../../../kube/kinds/endpoint-slice.ts';
import { isReady } from '../endpoint-identity.ts';
import { type Draft, type Packing, reopen, unsettle } from '../pack.ts';
import { type HintSummary, hintedZone, summaryOfSlice } from './hint-summary.ts';
import { planMoves } from './plan-moves.ts';
import { type Steps, strides } from '../../../base/steps.ts';
import { Tally } from '../../../base/tally.ts';
import { withHints } from './with-hints.ts';
import type { Quota } from './zone-quotas.ts';

type Quotas = ReadonlyMap<string, Quota>;

/**
 * Hints each ready endpoint, all of which have a zone, to one zone. Only slices that are written anyway, or whose hints
 * are unacceptable, lend endpoints to other zones. The result is one that a second run leaves alone.
 */
export function* balanceZones(packing: Packing, quotas: Quotas): Steps<void> {
  const [counts, due] = [new Tally(), strides()];
  if (packing.settled && !tryToCount(packing.settled.hints, quotas, counts)) unsettle(packing);
  const reopened: Draft[] = [];
  const untouched = packing.untouched.filter((slice) => {
    const kept = tryToCount(summaryOfSlice(slice), quotas, counts);
    if (!kept) reopened.push(reopen(slice));
    return kept;
  });
  // New slices lend first.
  const drafts = [...packing.drafts, ...reopened].sort((a, b) => Number(!!a.before) - Number(!!b.before));
  const open = drafts.flatMap(({ endpoints }) => endpoints.filter(isReady));
  const hints = new Map(open.map((endpoint) => [endpoint, endpoint.zone ?? '']));
  for (const zone of hints.values()) counts.add(zone, 1);

  if (due(open.length)) yield;
  lend(hints, counts, quotas);
  if (due(open.length)) yield;
  // The stock controller can come to rest above a zone's maximum. Where it would, so do we.
  if (packing.drafts.length === 0 && open.every((endpoint) => hintedZone(endpoint) === hints.get(endpoint))) return;
  shedExcess(hints, counts, quotas);
  anticipateNextRun(drafts, hints, counts, quotas);

  const keepsItsHints = (endpoint: Endpoint): boolean =>
    !isReady(endpoint) || hintedZone(endpoint) === hints.get(endpoint);
  for (const draft of reopened) {
    if (draft.before && draft.endpoints.every(keepsItsHints)) untouched.push(draft.before);
    else packing.drafts.push(draft);
  }
  packing.untouched = untouched;
  for (const draft of packing.drafts) {
    draft.endpoints = draft.endpoints.map((endpoint) => withHints(endpoint, hints.get(endpoint)));
    if (due(draft.endpoints.length)) yield;
  }
}

/** Adds the hints to the counts if they can stand. One for a zone without capacity cannot. */
function tryToCount({ unassigned, byZone }: HintSummary, quotas: Quotas, counts: Tally): boolean {
  if (unassigned > 0) return false;
  for (const [zone, count] of byZone) if (counts.of(zone) + count > (quotas.get(zone)?.max ?? 0)) return false;
  counts.addAll(byZone);
  return true;
}

/** Moves endpoints from the zones furthest above their target to those furthest below. */
function lend(hints: Map<Endpoint, string>, counts: Tally, quotas: Quotas): void {
  const { owes, owed } = planMoves(counts, quotas);
  const move = (endpoint: Endpoint, to: string | undefined): void => {
    const from = endpoint.zone ?? '';
    if (to === undefined || hints.get(endpoint) !== from || owes.of(from) === 0 || owed.of(to) === 0) return;
    owes.add(from, -1);
    owed.add(to, -1);
    rehint(endpoint, to, hints, counts);
  };
  // Endpoints that were lent before go first and to the same zone, so that hints do not churn.
  for (const endpoint of hints.keys()) move(endpoint, hintedZone(endpoint));
  for (const [zone] of owed) for (const endpoint of hints.keys()) move(endpoint, zone);
}

/** Brings every zone within its maximum. Counted slices are within it, so the excess is among the open endpoints. */
function shedExcess(hints: Map<Endpoint, string>, counts: Tally, quotas: Quotas): void {
  for (const [endpoint, zone] of hints) {
    if (counts.of(zone) <= (quotas.get(zone)?.max ?? Infinity)) continue;
    const [neediest] = [...quotas]
      .filter(([other, { max }]) => counts.of(other) < max)
      .sort(([a, quotaA], [b, quotaB]) => counts.of(a) - quotaA.target - (counts.of(b) - quotaB.target));
    if (neediest) rehint(endpoint, neediest[0], hints, counts);
  }
}

/**
 * A slice with a ready endpoint in a zone without capacity is hinted afresh by every run, when only its like can lend.
 * Gives it those hints now, so that the next run writes nothing.
 */
function anticipateNextRun(
  drafts: readonly Draft[],
  hints: Map<Endpoint, string>,
  counts: Tally,
  quotas: Quotas,
): void {
  const again = new Map<Endpoint, string>();
  for (const { endpoints } of drafts) {
    const ready = endpoints.filter(isReady);
    if (ready.every(({ zone = '' }) => quotas.has(zone))) continue;
    for (const endpoint of ready) {
      rehint(endpoint, endpoint.zone ?? '', hints, counts);
      again.set(endpoint, endpoint.zone ?? '');
    }
  }
  if (again.size === 0) return;
  lend(again, counts, quotas);
  for (const [endpoint, zone] of again) hints.set(endpoint, zone);
}

function rehint(endpoint: Endpoint, to: string, hints: Map<Endpoint, string>, counts: Tally): void {
  counts.add(hints.get(endpoint) ?? '', -1);
  counts.add(to, 1);
  hints.set(endpoint, to);
}
