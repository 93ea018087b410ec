import type { AnyStateMachine, AnyTransitionDefinition } from 'xstate';
import { SYNC } from './chart.ts';

/** The region that a type's own machine is in its chart. Empty if it is nothing but regions, which then stand alone. */
export function ownRegionOf(machine: AnyStateMachine | undefined): string {
  if (!machine) return '';
  const { type, states, transitions, always = [], invoke, entry, exit } = machine.root;
  const isBare = transitions.size + [always, invoke, entry, exit].flat().length === 0;
  if (type === 'parallel' && isBare && !states[SYNC]) return '';
  return /^[\w-]+$/.test(machine.id) && machine.id !== SYNC ? machine.id : 'machine';
}

/** The ids in the chart, joined by commas, for a state's name as the runtime reports it. */
export function idsIn(region: string, state: string): string {
  return region && state ? `${region}.${state.replaceAll(',', `,${region}.`)}` : state;
}

/** Names a transition by its place, so that it is the same in every machine of that shape. */
export function transitionId(transition: AnyTransitionDefinition, region = ''): string {
  const { source, eventType } = transition;
  const rivals = (eventType === '' ? source.always : source.transitions.get(eventType)) ?? [];
  const state = idsIn(region, source.path.join('.')) || region;
  return `${state} ${[...source.transitions.keys()].indexOf(eventType)} ${rivals.indexOf(transition)}`;
}
