/** A statechart as plain data, which can be sent to a browser. */
export interface Chart {
  readonly name: string;
  /** Parents come before their children. The first is the machine itself, whose id is empty. */
  readonly states: readonly ChartState[];
  readonly transitions: readonly ChartTransition[];
}

export interface ChartState {
  /** The dotted path. */
  readonly id: string;
  readonly key: string;
  /** Absent for the machine itself, and for the supervisor's states. */
  readonly parent?: string;
  readonly type: 'atomic' | 'compound' | 'parallel' | 'final' | 'history';
  readonly initial: boolean;
  readonly description?: string;
  /** Entry and exit actions, and invoked actors. */
  readonly notes: readonly string[];
}

export interface ChartTransition {
  readonly id: string;
  readonly source: string;
  /** Empty if it stays where it is. */
  readonly targets: readonly string[];
  /** An event, `after DELAY`, `done`, `error` or `always`. */
  readonly trigger: string;
  /** `else` for the last resort after guarded ones. */
  readonly guard?: string;
  readonly actions: readonly string[];
}

/** The ids of two states that belong to the supervisor, and are in no machine. */
export const CRASHED_STATE = '(crashed)';
export const INACTIVE_STATE = '(inactive)';

/** The chart as its actors live it. A type's own machine runs only while there is a subject. */
export function supervised(chart: Chart, ownMachine: boolean): Chart {
  const outside = (id: string, description: string): ChartState => {
    return { id, key: id.slice(1, -1), type: 'atomic', initial: false, description, notes: [] };
  };
  const crashed = outside(
    CRASHED_STATE,
    'It threw, in whatever state. The root restarts it from the caches, with back-off.',
  );
  const inactive = outside(INACTIVE_STATE, 'Its subject is gone or filtered out, so its machine does not run.');
  return { ...chart, states: [...chart.states, crashed, ...(ownMachine ? [inactive] : [])] };
}

/** The ids of all states that are active, ancestors included. `leaves` is a state's name as the runtime reports it. */
export function activeStates(chart: Chart, leaves: string): Set<string> {
  const active = new Set<string>();
  for (const { id, parent } of chart.states.toReversed()) {
    if (!active.has(id) && !`,${leaves},`.includes(`,${id},`)) continue;
    active.add(id);
    if (parent) active.add(parent);
  }
  return active;
}

/** Such as `changed [canWait]`. */
export function labelOf({ trigger, guard }: ChartTransition): string {
  return guard === undefined ? trigger : `${trigger} [${guard}]`;
}
