import type { AnyActor, AnyMachineSnapshot, AnyTransitionDefinition, InspectionEvent, StateValue } from 'xstate';

export interface Transition {
  /** Dotted paths of the active leaf states; parallel ones are joined by commas. */
  readonly from: string;
  readonly to: string;
  readonly event: string;
  /** The machine's own definitions of the transitions taken. */
  readonly taken: readonly AnyTransitionDefinition[];
}

/** `a.b` for a nested state, `a.x,b.y` for parallel ones. */
export function stateName(value: StateValue | undefined, path = ''): string {
  if (typeof value === 'string') return path + value;
  let names = '';
  for (const name in value) names += (names && ',') + stateName(value[name], `${path}${name}.`);
  return names || path.slice(0, -1);
}

/** An `inspect` callback for a root actor, which reports each step that the actor itself takes after its start. */
export function watchTransitions(
  current: () => string,
  report: (transition: Transition) => void,
): (event: InspectionEvent) => void {
  return (step) => {
    if (step.type !== '@xstate.microstep' || (step.actorRef as AnyActor)._parent) return;
    if (step._transitions.length === 0) return;
    const to = stateName((step.snapshot as AnyMachineSnapshot).value);
    report({ from: current(), to, event: step.event.type, taken: step._transitions });
  };
}

/** XState's own way to `inspect` copies every event first, which costs 3% of a change. */
export function inspectedBy(inspect: (event: InspectionEvent) => void, actor: AnyActor): AnyActor {
  Object.assign(actor.system, { _sendInspectionEvent: inspect });
  return actor;
}
