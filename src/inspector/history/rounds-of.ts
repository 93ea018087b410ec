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
  readonly notes: readonly (Note & { readonly at: number })[];
}

/** After this much quiet, whatever comes next is a new round. */
const QUIET_MS = 2000;

/** Groups a timeline. A round ends where a change or a timer wakes an actor that has planned or crashed. */
export function roundsOf(timeline: readonly Entry[], chart: Chart): Round[] {
  const byId = new Map(chart.transitions.map((transition) => [transition.id, transition]));
  const takenIn = (entry: Entry | undefined): Partial<ChartTransition> =>
    (entry?.type === 'step' && byId.get(entry.transitions[0] ?? '')) || {};

  const groups: Entry[][] = [];
  for (const entry of timeline) {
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

  const regions = chart.states.filter(({ parent }) => parent === '').map(({ id }) => ({ id, state: '' }));
  let at = 0;
  return groups.map((group) => {
    const steps = group.filter((entry) => entry.type === 'step');
    const notes = group.filter((entry) => entry.type !== 'step');
    const paths = regions.map((region) => {
      const within = (ids: string): string =>
        ids
          .split(',')
          .filter((id) => id.startsWith(`${region.id}.`))
          .join();
      const passed = [region.state, ...steps.map(({ to }) => within(to))].filter(Boolean);
      region.state = passed.at(-1) ?? '';
      return passed.filter((state, n) => state !== passed[n - 1]);
    });
    const [first] = group;
    const { source, trigger = first?.type ?? '' } = takenIn(first);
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
      notes,
    };
  });
}
