import type { Kind } from '../../kube/kind.ts';
import type { ObservedRuntime } from '../../observe/observed-runtime.ts';
import type { RuntimeStatus } from '../../runtime/root/runtime.ts';
import { clip } from '../clip.ts';
import type { History } from '../history/history.ts';
import type { Overview, WatchedKind } from './frame.ts';
import { summariseType } from './summarise-type.ts';

export function overview({ pools, caches, drift }: ObservedRuntime, history: History, status: RuntimeStatus): Overview {
  const { state, leader, watches } = status;
  const watched = (kind: Kind): WatchedKind[] =>
    watches
      .filter((watch) => watch.kind === kind)
      .sort((a, b) => Number(a.phase === 'watching') - Number(b.phase === 'watching') || b.ageMs - a.ageMs)
      .slice(0, 1)
      .map(({ phase, ageMs, error }) => ({
        kind: kind.kind,
        objects: caches.storeOf(kind).size,
        phase,
        ageMs: Math.round(ageMs),
        error: error && clip(error.message),
      }));
  const { epoch, activity } = history;
  return {
    view: 'overview',
    state,
    rates: history.root.rates(history.now),
    leader,
    guarded: drift.types,
    kinds: [...new Set(watches.map(({ kind }) => kind))].flatMap(watched),
    types: [...pools].map(([name, pool]) => summariseType(pool, history.of(name), status)),
    writes: activity.writesPerSecond(history.now),
    latest: activity.latest.map((happening) => ({ ...happening, at: epoch + happening.at })),
  };
}
