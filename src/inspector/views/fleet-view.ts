import type { RuntimeStatus } from '../../runtime/root/runtime.ts';
import type { Actor } from '../../runtime/actor/actor.ts';
import { type Fleet, SORTS, type Sort } from './frame.ts';
import type { Roster } from './roster.ts';
import { summariseType } from './summarise-type.ts';

/** The rows in one frame: several screens' worth. */
export const WINDOW = 100;

/** `query` has `state` (an id in the chart), `q` (part of a key), `sort` and `offset`, each optional. */
export function fleetView(roster: Roster, query: URLSearchParams): (status: RuntimeStatus) => Fleet {
  const [state, search] = [query.get('state'), query.get('q')?.trim().toLowerCase()];
  const sort = SORTS.find((known) => known === query.get('sort')) ?? SORTS[0];
  const asked = Math.max(0, Math.floor(Number(query.get('offset'))) || 0);
  let all: readonly Actor[] = [];
  let found = all;

  return (status) => {
    if (all !== roster.byName()) {
      all = roster.byName();
      found = search ? all.filter((actor) => actor.id.key.toLowerCase().includes(search)) : all;
    }
    const groups = groupByState(roster, all);
    const counts = new Map<string, number>();
    for (const { active, count } of groups.values()) {
      for (const id of active) counts.set(id, (counts.get(id) ?? 0) + count);
    }
    const matching = state ? found.filter((actor) => groups.get(roster.stateOf(actor))?.active.has(state)) : found;
    const offset = Math.min(asked, Math.max(0, matching.length - WINDOW));
    return {
      view: 'fleet',
      type: summariseType(roster.pool, roster.record, status),
      counts: Object.fromEntries(counts),
      taken: roster.record.taken,
      matching: matching.length,
      offset,
      rows: ranked(matching, scorer(roster, sort), offset + WINDOW)
        .slice(offset)
        .map((actor) => roster.summaryOf(actor)),
    };
  };
}

function groupByState(roster: Roster, actors: readonly Actor[]): Map<string, { active: Set<string>; count: number }> {
  const groups = new Map<string, { active: Set<string>; count: number }>();
  for (const actor of actors) {
    const state = roster.stateOf(actor);
    const group = groups.get(state);
    if (group) group.count++;
    else groups.set(state, { active: roster.activeIn(state), count: 1 });
  }
  return groups;
}

/** Higher comes first. Most actors score 0. */
function scorer({ pool, record }: Roster, sort: Sort): (actor: Actor) => number {
  const now = pool.facilities.clock.monotonic();
  const scorers: Record<Sort, (actor: Actor) => number> = {
    unsettled: ({ unsettledSince }) => (unsettledSince === undefined ? 0 : 1 + now - unsettledSince),
    restarts: ({ restarts }) => restarts,
    writes: (actor) => record.writes.get(actor.id) ?? 0,
    drift: (actor) => record.drift.get(actor.id) ?? 0,
    name: () => 0,
  };
  return scorers[sort];
}

/** The first `count` by score, equals keeping their order. Only distinct scores are sorted, and there are few. */
function ranked<T>(items: readonly T[], scoreOf: (item: T) => number, count: number): T[] {
  const byScore = new Map<number, T[]>();
  for (const item of items) {
    const score = scoreOf(item);
    const equals = byScore.get(score);
    if (!equals) byScore.set(score, [item]);
    else if (equals.length < count) equals.push(item);
  }
  return [...byScore]
    .sort(([a], [b]) => b - a)
    .flatMap(([, equals]) => equals)
    .slice(0, count);
}
