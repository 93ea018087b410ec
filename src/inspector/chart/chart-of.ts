import type { AnyStateMachine, AnyStateNode, AnyTransitionDefinition } from 'xstate';
import { type Chart, type ChartState, type ChartTransition, SYNC } from './chart.ts';
import { transitionId } from './ids.ts';
import { nameOf } from './name-of.ts';

/** Reads a machine's states and transitions. It runs none of the machine's code. */
export function chartOf(machine: AnyStateMachine, name: string): Chart {
  const nodes = descend(machine.root);
  return { name, states: nodes.map((node) => stateOf(node, name)), transitions: nodes.flatMap(transitionsOf) };
}

function descend(node: AnyStateNode): AnyStateNode[] {
  return [node, ...Object.values(node.states).flatMap(descend)];
}

function idOf(node: AnyStateNode): string {
  return node.path.join('.');
}

function stateOf(node: AnyStateNode, chartName: string): ChartState {
  const { parent, type, description } = node;
  const actions = (when: string, list: readonly unknown[]): string[] => {
    const names = namesOf(list);
    return names.length > 0 ? [`${when} / ${names.join(', ')}`] : [];
  };
  // XState arms and cancels each delay with an action of its own, after the author's.
  const own = (list: readonly unknown[]): readonly unknown[] =>
    list.slice(0, list.length - Object.keys(node.config.after ?? {}).length);
  const invokes = node.invoke.map(({ src, id }) => {
    const name = [src, id].find((given) => typeof given === 'string' && !/^(xstate\.invoke|\d+)\./.test(given));
    return `invoke ${typeof name === 'string' ? name : 'inline'}`;
  });
  const { notes = [] } = (idOf(node) === SYNC ? (node.meta ?? {}) : {}) as { notes?: string[] };
  return {
    id: idOf(node),
    key: parent ? node.key : chartName,
    parent: parent && idOf(parent),
    type,
    initial: parent?.type === 'compound' && parent.initial.target.includes(node),
    description,
    notes: [...notes, ...actions('entry', own(node.entry)), ...invokes, ...actions('exit', own(node.exit))],
  };
}

function transitionsOf(node: AnyStateNode): ChartTransition[] {
  return [...node.transitions.values(), node.always ?? []].flatMap((rivals: AnyTransitionDefinition[]) =>
    rivals.map((transition, at) => ({
      id: transitionId(transition),
      source: idOf(node),
      targets: transition.target?.map(idOf) ?? [],
      trigger: triggerOf(transition),
      guard: transition.guard ? nameOf(transition.guard) : at > 0 ? 'else' : undefined,
      actions: namesOf(transition.actions),
    })),
  );
}

function triggerOf(transition: AnyTransitionDefinition): string {
  const { eventType, source } = transition;
  if ('delay' in transition) {
    const { delay } = transition;
    return typeof delay === 'number' ? `after ${delay} ms` : `after ${String(delay)}`;
  }
  const [, outcome, of, id] = /^xstate\.(done|error|snapshot)(\.state|\.actor)?\.(.*)/.exec(eventType) ?? [];
  if (!outcome) return eventType || 'always';
  const rivals = source.invoke.length + (source.config.onDone ? 1 : 0);
  return of !== '.state' && rivals > 1 ? `${outcome} ${id}` : outcome;
}

function namesOf(actions: readonly unknown[]): string[] {
  return actions.map((action) => nameOf(action).replace(/^xstate\./, ''));
}
