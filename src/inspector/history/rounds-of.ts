import type { Chart } from '../chart/chart.ts';
import type { Entry, Note, Step } from './entry.ts';

/** One cause, and all that came of it. */
export interface Round {
  /** When it began, nudged so that no two are the same. */
  readonly at: number;
  readonly ms: number;
  /** The state that it began in, if that is still known. */
  readonly from?: string;
  readonly cause: readonly string[];
  readonly steps: readonly Step[];
  readonly notes: readonly (Note & { readonly at: number })[];
}

/** After this much quiet, whatever comes next is a new round. */
const QUIET_MS = 2000;

/** Groups a timeline. A round ends where a change or a timer wakes an actor that has planned, or where it crashes. */
export function roundsOf(timeline: readonly Entry[], chart: Chart): Round[] {
  const triggers = new Map(chart.transitions.map(({ id, trigger }) => [id, trigger]));
  const triggerOf = (entry: Entry | undefined): string | undefined =>
    entry?.type === 'step' ? triggers.get(entry.transitions[0] ?? '') : undefined;

  const groups: Entry[][] = [];
  for (const entry of timeline) {
    const group = groups.at(-1) ?? [];
    const last = group.at(-1);
    const wakes = entry.type === 'plan' || /^(changed$|after )/.test(triggerOf(entry) ?? '');
    const supervised = entry.type === 'step' && entry.transitions.length === 0;
    const planned = group.some(({ type }) => type === 'plan');
    const waited = last && entry.at - last.at > QUIET_MS && (planned || wakes || entry.type === 'drift');
    if (!last || supervised || waited || (wakes && planned)) groups.push([entry]);
    else group.push(entry);
  }

  let [state, at]: [string | undefined, number] = [undefined, 0];
  return groups.map((group) => {
    const steps = group.filter((entry) => entry.type === 'step');
    const notes = group.filter((entry) => entry.type !== 'step');
    const [first, from] = [group[0], state];
    state = steps.at(-1)?.to ?? state;
    at = Math.max(at + 0.001, first?.at ?? 0);
    const told = notes.flatMap((note) => (note.type === 'plan' && note.cause ? note.cause.split('\n') : []));
    const cause = first?.type === 'step' && first.transitions.length === 0 ? [startOf(first, from, notes)] : told;
    const otherwise = triggerOf(first) ?? (first?.type === 'step' ? 'a transition' : (first?.type ?? ''));
    const ms = (group.at(-1)?.at ?? 0) - (first?.at ?? 0);
    return { at, ms, from, cause: cause.length > 0 ? cause : [otherwise], steps, notes };
  });
}

function startOf({ to }: Step, from: string | undefined, notes: readonly Note[]): string {
  if (to === 'crashed' && notes.some(({ type }) => type === 'crash')) return 'it crashed';
  return from === 'crashed' ? 'the root restarted it' : 'it started';
}
