import { type Chart, type ChartTransition, SYNC } from '../chart/chart.ts';
import type { Entry, Note } from './entry.ts';

/** One cause, and all that came of it. */
export interface Round {
  /** When it began, nudged so that no two are the same. */
  readonly at: number;
  readonly ms: number;
  readonly cause: readonly string[];
  /** For each region that moved, the states that it passed, from the one it was in if that is still known. */
  readonly paths: readonly (readonly string[])[];
  readonly transitions: readonly string[];
  /** The ids of the leaf states that it left the actor in, joined by commas. */
  readonly state: string;
  readonly notes: readonly (Note & { readonly at: number })[];
}

/** After this much quiet, whatever comes next is a new round. */
const QUIET_MS = 2000;

/**
 * Groups a timeline. A round ends where a change or a timer wakes an actor that has planned or crashed. A watch's gap and
 * its end are rounds of their own. `present` is the actor's state now, which stands for the regions that never moved.
 */
export function roundsOf(timeline: readonly Entry[], chart: Chart, present = ''): Round[] {
  const byId = new Map(chart.transitions.map((transition) => [transition.id, transition]));
  const takenIn = (entry: Entry | undefined): Partial<ChartTransition> =>
    (entry?.type === 'step' && byId.get(entry.transitions[0] ?? '')) || {};

  const groups: Entry[][] = [];
  for (const entry of causesFirst(timeline, takenIn).filter(({ type }) => type !== 'gap')) {
    const group = groups.at(-1) ?? [];
    const last = group.at(-1);
    const { trigger = '', source = '' } = takenIn(entry);
    const wakes = entry.type === 'plan' || /^(changed$|after )/.test(trigger);
    const ended = group.some(({ type }) => type === 'plan' || type === 'crash');
    const waited = last && entry.at - last.at > QUIET_MS && (ended || wakes || entry.type === 'drift');
    const timesOut = source === `${SYNC}.syncing.consulting`;
    if (!last || (!timesOut && (waited || (wakes && ended)))) groups.push([entry]);
    else group.push(entry);
  }

  groups.push(...timeline.flatMap((entry) => (entry.type === 'gap' ? [[entry]] : [])));
  groups.sort(([a], [b]) => (a?.at ?? 0) - (b?.at ?? 0));

  const within = (region: string, ids: string): string =>
    ids
      .split(',')
      .filter((id) => id.startsWith(`${region}.`))
      .join();
  /** Where the region was before the first step that is still known. */
  const firstState = (region: string): string => {
    const step = timeline.find((entry) => entry.type === 'step' && within(region, entry.to));
    if (step?.type !== 'step') return within(region, present);
    return within(region, step.transitions.map((id) => byId.get(id)?.source).join()) || within(region, step.to);
  };
  const regions = chart.states
    .filter(({ parent }) => parent === '')
    .map(({ id }) => ({ id, state: '', before: firstState(id) }));
  let at = 0;
  return groups.map((group) => {
    const steps = group.filter((entry) => entry.type === 'step');
    const notes = group.filter((entry) => entry.type !== 'step');
    const paths = regions.map((region) => {
      const passed = [region.state, ...steps.map(({ to }) => within(region.id, to))].filter(Boolean);
      region.state = passed.at(-1) ?? '';
      return passed.filter((state, n) => state !== passed[n - 1]);
    });
    const [first] = group;
    const { source, trigger = titleOf(first) } = takenIn(first);
    const told = notes.flatMap((note) => (note.type === 'plan' && note.cause ? note.cause.split('\n') : []));
    const started = first?.type === 'step' && !source ? ['it started'] : told;
    const cause = source === `${SYNC}.crashed` ? ['the root restarted it'] : started;
    if (notes.some(({ type }) => type === 'crash')) cause.push('it crashed');
    return {
      at: (at = Math.max(at + 0.001, first?.at ?? 0)),
      ms: (group.at(-1)?.at ?? 0) - (first?.at ?? 0),
      cause: cause.length > 0 ? cause : [trigger],
      paths: paths.filter((path) => path.length > 1),
      transitions: steps.flatMap(({ transitions }) => transitions),
      state: regions.map(({ state, before }) => state || before).join(),
      // An edit is learnt of with the plan that answers it.
      notes: notes.toSorted((a, b) => Number(b.type === 'edit') - Number(a.type === 'edit')),
    };
  });
}

/** XState reports a step after its actions have run, so one that goes straight into planning is heard after its plan. */
function causesFirst(timeline: readonly Entry[], takenIn: (entry: Entry) => Partial<ChartTransition>): Entry[] {
  const isOfPlanning = (entry: Entry): boolean => {
    if (entry.type !== 'step') return ['plan', 'edit', 'event'].includes(entry.type);
    return !entry.to.startsWith(`${SYNC}.`) && !takenIn(entry).trigger?.startsWith('after ');
  };
  const ordered: Entry[] = [];
  for (const entry of timeline) {
    const late = takenIn(entry).guard === 'workerFree' && ['plan', 'edit'].includes(ordered.at(-1)?.type ?? '');
    const place = late ? ordered.findLastIndex((it) => !isOfPlanning(it)) + 1 : ordered.length;
    ordered.splice(place, 0, { ...entry, at: ordered[place]?.at ?? entry.at });
  }
  return ordered;
}

function titleOf(entry: Entry | undefined): string {
  if (entry?.type !== 'gap') return entry?.type ?? '';
  return `the watch of ${entry.kinds} ${entry.lastedMs === undefined ? 'broke' : 'is back'}`;
}
