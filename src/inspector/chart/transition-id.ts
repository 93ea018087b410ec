import type { AnyTransitionDefinition } from 'xstate';

/** Names a transition by its place in the machine, so that it is the same in every machine of that shape. */
export function transitionId(transition: AnyTransitionDefinition): string {
  const { source, eventType } = transition;
  const rivals = (eventType === '' ? source.always : source.transitions.get(eventType)) ?? [];
  return `${source.path.join('.')} ${[...source.transitions.keys()].indexOf(eventType)} ${rivals.indexOf(transition)}`;
}
