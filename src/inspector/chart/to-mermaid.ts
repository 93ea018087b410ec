import { type Chart, type ChartState, labelOf, waysIn } from './chart.ts';

/** A Mermaid state diagram. States are numbered, as Mermaid's ids are global and allow few characters. */
export function toMermaid(chart: Chart): string {
  const { states, transitions } = chart;
  const listed = states.flatMap((state) => waysIn(chart, state)).flatMap((way) => way.transitions);
  const ids = new Map(states.map(({ id }, at) => [id, `s${at}`]));
  const childrenOf = (id: string): ChartState[] => states.filter(({ parent }) => parent === id);
  const indent = (lines: string[]): string[] => lines.map((line) => `  ${line}`);

  const inside = ({ id, type }: ChartState): string[] =>
    childrenOf(id).flatMap((child, at) => [
      ...(type === 'parallel' && at > 0 ? ['--'] : []),
      ...declare(child),
      ...(child.initial ? [`[*] --> ${ids.get(child.id)}`] : []),
      ...(child.type === 'final' ? [`${ids.get(child.id)} --> [*]`] : []),
    ]);

  const declare = (state: ChartState): string[] => {
    const id = ids.get(state.id);
    const stays = transitions.filter(({ source, targets }) => source === state.id && targets.length === 0);
    const title = state.type === 'history' ? `${state.key} (history)` : state.key;
    const notes = [...state.notes, ...waysIn(chart, state).map((way) => way.text), ...stays.map(labelOf)].map(text);
    const body = inside(state);
    // Mermaid allows a state with children no description.
    if (body.length > 0) return [`state "${[text(title), ...notes].join(' · ')}" as ${id} {`, ...indent(body), '}'];
    return [`state "${text(title)}" as ${id}`, ...notes.map((note) => `${id} : ${note}`)];
  };

  const [root] = states;
  const framed = root?.type === 'parallel' || root?.notes.length || transitions.some(({ source }) => source === '');
  const arrows = transitions
    .filter(({ id }) => !listed.includes(id))
    .flatMap((transition) =>
      transition.targets.map((to) => `${ids.get(transition.source)} --> ${ids.get(to)} : ${text(labelOf(transition))}`),
    );
  const body = root ? (framed ? declare(root) : inside(root)) : [];
  return `${['stateDiagram-v2', ...indent([...body, ...arrows])].join('\n')}\n`;
}

/** Whatever could be Mermaid's syntax, or markup, becomes an entity. */
function text(given: string): string {
  return given.replace(/[^\p{L}\p{N} _.,/←()[\]-]|(?<=\[)\[|(?<=direction) /gu, (sign) => `#${sign.codePointAt(0)};`);
}
