import type { AnyMachineSnapshot, AnyTransitionDefinition, InspectionEvent, StateValue } from 'xstate';

export interface Transition {
  /** Dotted paths of the active leaf states; parallel ones are joined by commas. */
  readonly from: string;
  readonly to: string;
  readonly event: string;
  /** The machine's own definitions of the transitions taken. */
  readonly taken: readonly AnyTransitionDefinition[];
}

/** `a.b` for a nested state, `a.x,b.y` for parallel ones. */
export function stateName(value: StateValue | undefined): string {
  return typeof value === 'string' ? value : leaves(value).join(',');
}

function leaves(value: StateValue | undefined): string[] {
  if (typeof value === 'string') return [value];
  return Object.entries(value ?? {}).flatMap(([name, inner]) => {
    const below = leaves(inner);
    return below.length > 0 ? below.map((leaf) => `${name}.${leaf}`) : [name];
  });
}

/** An `inspect` callback for a root actor, which reports each step that the actor itself takes after its start. */
export function watchTransitions(
  current: () => string,
  report: (transition: Transition) => void,
): (event: InspectionEvent) => void {
  return (step) => {
    if (step.type !== '@xstate.microstep' || step.actorRef.sessionId !== step.rootId) return;
    if (step._transitions.length === 0) return;
    const to = stateName((step.snapshot as AnyMachineSnapshot).value);
    report({ from: current(), to, event: step.event.type, taken: step._transitions });
  };
}
