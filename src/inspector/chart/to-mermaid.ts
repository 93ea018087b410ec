import { type Chart, type ChartState, type ChartTransition, labelOf } from './chart.ts';

/** A Mermaid state diagram. States are numbered, as Mermaid's ids are global and allow few characters. */
export function toMermaid({ states, transitions }: Chart): string {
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
    const notes = [...state.notes, ...stays.map(caption)].map(text);
    const body = inside(state);
    // Mermaid allows a state with children no description.
    if (body.length > 0) return [`state "${[text(title), ...notes].join(' · ')}" as ${id} {`, ...indent(body), '}'];
    return [`state "${text(title)}" as ${id}`, ...notes.map((note) => `${id} : ${note}`)];
  };

  const [root] = states;
  const framed = root?.type === 'parallel' || root?.notes.length || transitions.some(({ source }) => source === '');
  const arrows = transitions.flatMap((transition) =>
    transition.targets.map((to) => `${ids.get(transition.source)} --> ${ids.get(to)} : ${text(caption(transition))}`),
  );
  const body = root ? (framed ? declare(root) : inside(root)) : [];
  return `${['stateDiagram-v2', ...indent([...body, ...arrows])].join('\n')}\n`;
}

function caption(transition: ChartTransition): string {
  const { actions } = transition;
  return actions.length > 0 ? `${labelOf(transition)} / ${actions.join(', ')}` : labelOf(transition);
}

/** Whatever could be Mermaid's syntax, or markup, becomes an entity. */
function text(given: string): string {
  return given.replace(/[^\p{L}\p{N} _.,/()[\]-]|(?<=\[)\[|(?<=direction) /gu, (sign) => `#${sign.codePointAt(0)};`);
}
