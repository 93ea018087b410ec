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
  /** Absent for the machine itself. */
  readonly parent?: string;
  readonly type: 'atomic' | 'compound' | 'parallel' | 'final' | 'history';
  readonly initial: boolean;
  readonly description?: string;
  /** Entry and exit actions, and invoked actors. For `sync`, what the actor owns. */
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

/** In a type's chart, the id of the region that every actor has. */
export const SYNC = 'sync';

/** The ids of all states that are active, ancestors included. `leaves` are ids, joined by commas. */
export function activeStates(chart: Chart, leaves: string): Set<string> {
  const active = new Set<string>();
  for (const { id, parent } of chart.states.toReversed()) {
    if (!active.has(id) && !`,${leaves},`.includes(`,${id},`)) continue;
    active.add(id);
    if (parent) active.add(parent);
  }
  return active;
}

/**
 * The events that lead to a state from each of its several siblings, with no guard and no action. Each is shown as one
 * line in that state, in place of an arrow from every sibling.
 */
export function waysIn({ states, transitions }: Chart, state: ChartState): { text: string; transitions: string[] }[] {
  const siblings = states.filter((other) => other.parent === state.parent && other !== state);
  const plain = transitions.filter(
    ({ source, targets, guard, actions }) =>
      targets.join() === state.id && !guard && actions.length === 0 && siblings.some(({ id }) => id === source),
  );
  return [...new Set(plain.map(({ trigger }) => trigger))].flatMap((trigger) => {
    const ids = plain.filter((one) => one.trigger === trigger).map(({ id }) => id);
    return ids.length > 1 && ids.length === siblings.length ? { text: `← ${trigger}`, transitions: ids } : [];
  });
}

/** Such as `changed [canWait] / note`. */
export function labelOf({ trigger, guard, actions }: ChartTransition): string {
  return [trigger, guard && `[${guard}]`, actions.length > 0 && `/ ${actions.join(', ')}`].filter(Boolean).join(' ');
}
