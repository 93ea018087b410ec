import { Tally } from '../../base/tally.ts';
import type { RuntimeStatus } from '../../runtime/root/runtime.ts';
import type { Actor } from '../../runtime/actor/actor.ts';
import { activeStates } from '../chart/chart.ts';
import { idsIn } from '../chart/ids.ts';
import { type Fleet, SORTS, type Sort } from './frame.ts';
import { summariseType } from './summarise-type.ts';
import type { TypeView } from './type-view.ts';

/** The rows in one frame: several screens' worth. */
export const WINDOW = 100;

/** `query` has `state` (see `idOf`), `q` (part of a key), `sort` and `offset`, each optional. */
export function fleetView(view: TypeView, query: URLSearchParams): (status: RuntimeStatus) => Fleet {
  const { pool, record, chart } = view;
  const [state, search] = [idOf(view, query.get('state')), query.get('q')?.trim().toLowerCase()];
  const sort = SORTS.find((known) => known === query.get('sort')) ?? SORTS[0];
  const asked = Math.max(0, Math.floor(Number(query.get('offset'))) || 0);
  let all: readonly Actor[] = [];
  let found = all;

  return (status) => {
    if (all !== view.byName()) {
      all = view.byName();
      found = search ? all.filter((actor) => actor.id.key.toLowerCase().includes(search)) : all;
    }
    const counts = new Tally();
    const [own, sync] = (['own', 'sync'] as const).map((machine) => {
      const chosen = new Set<string>();
      for (const [name, count] of Tally.by(all, (actor) => (machine === 'own' ? actor.ownState : actor.syncState))) {
        const active = activeStates(chart, record[machine].idsOf(name));
        for (const id of active) counts.add(id, count);
        if (state && active.has(state)) chosen.add(name);
      }
      return chosen;
    });
    const matching = state ? found.filter((actor) => own?.has(actor.ownState) || sync?.has(actor.syncState)) : found;
    const offset = Math.min(asked, Math.max(0, matching.length - WINDOW));
    return {
      view: 'fleet',
      type: summariseType(pool, record, status),
      state,
      counts: Object.fromEntries(counts),
      taken: { ...record.own.taken, ...record.sync.taken },
      matching: matching.length,
      offset,
      rows: ranked(matching, scorer(view, sort), offset + WINDOW)
        .slice(offset)
        .map((actor) => view.summaryOf(actor)),
    };
  };
}

/** An address may leave out the region. Where that is ambiguous, it means the state that `troupe_actors` has. */
function idOf({ pool, record: { own, sync }, chart }: TypeView, given: string | null): string | undefined {
  if (!given) return undefined;
  const regions = [pool.type.desired ? sync.region : own.region, '', own.region, sync.region];
  return regions.map((region) => idsIn(region, given)).find((id) => chart.states.some((it) => it.id === id)) ?? given;
}

/** Higher comes first. Most actors score 0. */
function scorer({ pool, record }: TypeView, sort: Sort): (actor: Actor) => number {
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
