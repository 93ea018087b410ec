import { Tally } from '../../base/tally.ts';
import type { RuntimeStatus } from '../../runtime/root/runtime.ts';
import type { Actor } from '../../runtime/actor/actor.ts';
import { activeStates } from '../chart/chart.ts';
import { idsIn } from '../chart/ids.ts';
import { clip } from '../clip.ts';
import { publishes, type Ready } from '../history/readiness.ts';
import { type Fleet, SHARES, type Share, SORTS, type Sort } from './frame.ts';
import { summariseType } from './summarise-type.ts';
import type { TypeView } from './type-view.ts';

/** The rows in one frame: several screens' worth. */
export const WINDOW = 100;

/** `query` has `state` (see `idOf`), `q` (part of a key), `ready`, `sort` and `offset`, each optional. */
export function fleetView(view: TypeView, query: URLSearchParams): (status: RuntimeStatus) => Fleet {
  const { pool, record, chart, history } = view;
  const [state, search] = [idOf(view, query.get('state')), query.get('q')?.trim().toLowerCase()];
  const hasEndpoints = publishes(pool.type);
  const sorts = SORTS.filter((known) => hasEndpoints || known !== 'ready');
  const sort = sorts.find((known) => known === query.get('sort'));
  const ready = SHARES.find((known) => hasEndpoints && known === query.get('ready'));
  const ignored = (field: string, understood: unknown, cure: string): string[] =>
    query.get(field) && !understood ? [`Ignored ${field}=${clip(query.get(field) ?? '')}: ${cure}.`] : [];
  const notices = [
    ...ignored('state', state, `the chart of ${pool.type.name} has no such state`),
    ...ignored('sort', sort, `choose from ${sorts.join(', ')}`),
    ...ignored('ready', ready, hasEndpoints ? `choose from ${SHARES.join(', ')}` : 'this type has no endpoints'),
  ];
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
    const inState = state ? found.filter((actor) => own?.has(actor.ownState) || sync?.has(actor.syncState)) : found;
    const matching = ready ? inState.filter((actor) => shareOf(history.readiness.of(actor)) === ready) : inState;
    const offset = Math.min(asked, Math.max(0, matching.length - WINDOW));
    return {
      view: 'fleet',
      type: summariseType(pool, record, status),
      state,
      sort: sort ?? SORTS[0],
      ready,
      notices,
      publishes: hasEndpoints,
      counts: Object.fromEntries(counts),
      rates: { ...record.own.rates(history.now), ...record.sync.rates(history.now) },
      matching: matching.length,
      offset,
      rows: ranked(matching, scorer(view, sort ?? SORTS[0]), offset + WINDOW)
        .slice(offset)
        .map((actor) => view.summaryOf(actor)),
    };
  };
}

/** An address may leave out the region. Where that is ambiguous, it means the state that `troupe_actors` has. */
function idOf({ pool, record: { own, sync }, chart }: TypeView, given: string | null): string | undefined {
  if (!given) return undefined;
  const regions = [pool.type.desired ? sync.region : own.region, '', own.region, sync.region];
  return regions.map((region) => idsIn(region, given)).find((id) => chart.states.some((it) => it.id === id));
}

function shareOf({ ready, total }: Ready = { ready: 0, total: 0 }): Share {
  return ready === 0 ? 'none' : ready < total ? 'some' : 'all';
}

/** Higher comes first. Most actors score 0. */
function scorer({ pool, record, history }: TypeView, sort: Sort): (actor: Actor) => number {
  const now = pool.facilities.clock.monotonic();
  const scorers: Record<Sort, (actor: Actor) => number> = {
    unsettled: ({ unsettledSince }) => (unsettledSince === undefined ? 0 : 1 + now - unsettledSince),
    ready(actor) {
      // Nearly all do, and counting them all would hold up the first view.
      if (actor.ownState.includes('traffic.serving')) return 0;
      const { ready = 0, total = 0 } = history.readiness.of(actor) ?? {};
      // Those with no endpoints at all come between those that lack some and those that lack none.
      return total === 0 ? Number.MIN_VALUE : 1 - ready / total;
    },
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
