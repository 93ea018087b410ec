import { type Chart, type ChartState, type ChartTransition, labelOf, waysIn } from './chart.ts';

/** What to draw for a chart, before anything has a place. */
export interface Sketch {
  readonly boxes: readonly Box[];
  readonly arrows: readonly Arrow[];
}

export interface Box {
  readonly id: string;
  readonly parent?: string;
  /** `start` is the dot before an initial state. At a `junction`, several states share their answer to one event. */
  readonly shape: ChartState['type'] | 'start' | 'junction';
  readonly isRegion?: boolean;
  readonly title: string;
  readonly lines: readonly Line[];
}

/** Text inside a box. It may stand for a transition that stays there, or for the ways in from all siblings. */
export interface Line {
  readonly text: string;
  readonly transitions?: readonly string[];
}

export interface Arrow {
  readonly from: string;
  readonly to: string;
  readonly label: readonly string[];
  /** The transitions that it stands for. */
  readonly transitions: readonly string[];
}

/** With this many states alike, a junction saves more arrows than it adds. */
const JUNCTION_FROM = 3;
const LONGEST_TEXT = 40;

export function sketchChart(chart: Chart): Sketch {
  const { states, transitions } = chart;
  const framed = states.length === 1 || states[0]?.notes.length || transitions.some(touchesRoot);
  const parentOf = ({ parent }: ChartState): string | undefined => (parent === '' && !framed ? undefined : parent);
  const boxes: Box[] = [];
  const arrows: Arrow[] = [];

  for (const state of framed ? states : states.slice(1)) {
    const { id, type: shape, key, notes, initial } = state;
    const parent = parentOf(state);
    if (initial) {
      boxes.push({ id: `(start)${id}`, parent, shape: 'start', title: '', lines: [] });
      arrows.push({ from: `(start)${id}`, to: id, label: [], transitions: [] });
    }
    const stays = transitions.filter(({ source, targets }) => source === id && targets.length === 0);
    const lines = [
      ...(shape === 'history' ? ['history'] : notes.flatMap((note) => note.split(/(?<=,)(?= )/))).map((text) => ({
        text,
      })),
      ...waysIn(chart, state),
      ...stays.map((stay) => ({ text: labelOf(stay), transitions: [stay.id] })),
    ].map((line) => ({ ...line, text: clip(line.text) }));
    const isRegion = states.some((outer) => outer.id === state.parent && outer.type === 'parallel');
    boxes.push({ id, parent, shape, isRegion, title: clip(key), lines });
  }

  const listed = boxes.flatMap(({ lines }) => lines.flatMap((line) => line.transitions ?? []));
  for (const { sources, answers } of answersAlike(
    states,
    transitions.filter(({ id }) => !listed.includes(id)),
  )) {
    const [[first], [source]] = [answers, sources];
    if (!first?.[0] || !source) continue;
    if (sources.length < JUNCTION_FROM) {
      arrows.push(...answers.flat().flatMap((one) => arrowsOf(one, one.source, [one.trigger], [one.id])));
      continue;
    }
    const junction = `(junction)${first[0].id}`;
    boxes.push({ id: junction, parent: parentOf(source), shape: 'junction', title: clip(first[0].trigger), lines: [] });
    sources.forEach(({ id }, at) => {
      arrows.push({ from: id, to: junction, label: [], transitions: answers[at]?.map((one) => one.id) ?? [] });
    });
    first.forEach((branch, at) => {
      const ids = answers.flatMap((answer) => answer[at]?.id ?? []);
      arrows.push(...arrowsOf(branch, junction, [], ids));
    });
  }
  return { boxes, arrows };
}

/** Sibling states that answer one trigger with the same guards and targets, and each one's answer. */
type Alike = { sources: ChartState[]; answers: ChartTransition[][] };

function answersAlike(states: Chart['states'], transitions: Chart['transitions']): Alike[] {
  const groups = new Map<string, Alike>();
  for (const state of states) {
    const moves = transitions.filter(({ source }) => source === state.id);
    for (const trigger of new Set(moves.map((move) => move.trigger))) {
      const answer = moves.filter((move) => move.trigger === trigger);
      const key = JSON.stringify([state.parent, trigger, answer.map(({ guard, targets }) => [guard, targets])]);
      const group = groups.get(key) ?? { sources: [], answers: [] };
      group.sources.push(state);
      group.answers.push(answer);
      groups.set(key, group);
    }
  }
  return [...groups.values()];
}

function arrowsOf({ targets, guard }: ChartTransition, from: string, head: string[], transitions: string[]): Arrow[] {
  const label = [...head, ...(guard === undefined ? [] : [`[${guard}]`])]
    .flatMap((line) => (line.startsWith('after ') && line.length > 14 ? ['after', line.slice(6)] : line))
    .map(clip);
  return targets.map((to) => ({ from, to, label, transitions }));
}

function touchesRoot({ source, targets }: ChartTransition): boolean {
  return source === '' || targets.includes('');
}

/** Control characters, which XML does not allow, become spaces. */
function clip(given: string): string {
  const text = given.replace(/\p{Cc}/gu, ' ');
  return text.length > LONGEST_TEXT ? `${text.slice(0, LONGEST_TEXT - 1)}…` : text;
}
