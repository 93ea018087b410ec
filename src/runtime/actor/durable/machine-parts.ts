import type { AnyActorLogic, AnyMachineSnapshot, AnyStateMachine, AnyStateNode } from 'xstate';
import { sameJson } from '../../../base/json.ts';
import { stateName } from '../transitions.ts';
import type { StoredState } from './stored-state.ts';

export type Action = (args: unknown, params: unknown) => void;

/** An `invoke` of an active state. */
export interface Invoke {
  readonly id: string;
  readonly logic: AnyActorLogic;
  readonly definition: AnyStateNode['invoke'][number];
}

const ACTIONS = new WeakMap<AnyStateMachine, Map<string, unknown>>();

/** A machine's actions by the names under which they are stored: those from `setup`, or else their places in the chart. */
export function actionsOf(machine: AnyStateMachine): ReadonlyMap<string, unknown> {
  const known = ACTIONS.get(machine);
  if (known) return known;
  const actions = new Map<string, unknown>(Object.entries(machine.implementations.actions));
  const visit = (node: AnyStateNode): void => {
    const lists: [string, readonly unknown[]][] = [
      ['entry', node.entry],
      ['exit', node.exit],
      ['initial', node.initial.actions],
      ...[...node.transitions, ['always', node.always ?? []] as const].map(([event, taken]): [string, unknown[]] => [
        event,
        taken.flatMap((transition) => transition.actions),
      ]),
    ];
    for (const [place, list] of lists) list.forEach((action, at) => actions.set(`#${node.id} ${place} ${at}`, action));
    Object.values(node.states).forEach(visit);
  };
  visit(machine.root);
  ACTIONS.set(machine, actions);
  return actions;
}

export function invokesOf(snapshot: AnyMachineSnapshot): Invoke[] {
  const { actors } = snapshot.machine.implementations;
  return nodesOf(snapshot).flatMap((node) =>
    node.invoke.map((definition, at) => {
      const src: unknown = [node.config.invoke].flat()[at]?.src;
      return { id: definition.id, definition, logic: (typeof src === 'string' ? actors[src] : src) as AnyActorLogic };
    }),
  );
}

/** The delay of each `after` of the active states, by the type of its event. A name is one from `setup`. */
export function aftersOf(snapshot: AnyMachineSnapshot): Map<string, unknown> {
  return new Map(nodesOf(snapshot).flatMap((node) => node.after.map(({ eventType, delay }) => [eventType, delay])));
}

export function historyOf({ historyValue }: AnyMachineSnapshot): StoredState['history'] {
  const entries = Object.entries<AnyStateNode[]>(historyValue ?? {});
  return Object.fromEntries(entries.map(([id, nodes]) => [id, nodes.map((node) => node.id)]));
}

/** The machine in the stored state, with nothing running; or else what it lacks for that. */
export function snapshotOf(
  machine: AnyStateMachine,
  stored: StoredState,
  context: unknown,
): AnyMachineSnapshot | string {
  const remembered = Object.entries(stored.history);
  let [lacking, snapshot] = ['', undefined as AnyMachineSnapshot | undefined];
  try {
    const nodeOf = (id: string): AnyStateNode => {
      lacking = `the state "${id}", which a history state remembers`;
      return machine.getStateNodeById(id.replace(/[\\.]/g, '\\$&'));
    };
    const historyValue = Object.fromEntries(remembered.map(([id, ids]) => [id, ids.map(nodeOf)]));
    lacking = `the state "${stateName(stored.state)}"`;
    snapshot = machine.resolveState({ value: stored.state, context, historyValue }) as AnyMachineSnapshot;
  } catch {
    return lacking;
  }
  // XState would fill in new substates and regions, whose entry actions have never run.
  if (!sameJson(snapshot.value, stored.state)) return `${lacking}, which is now "${stateName(snapshot.value)}"`;
  const invoked = invokesOf(snapshot).map(({ id }) => id);
  const steps = [...stored.steps.map(({ id }) => id), ...stored.finished.filter((id) => !isAfter(id))];
  const step = steps.find((id) => !invoked.includes(id));
  const action = stored.actions.find(({ name }) => typeof actionsOf(machine).get(name) !== 'function');
  if (step !== undefined) return `the step "${step}"`;
  return action ? `the action "${action.name}"` : snapshot;
}

export function isAfter(id: string | undefined): id is string {
  return id?.startsWith('xstate.after.') ?? false;
}

function nodesOf({ _nodes, status }: AnyMachineSnapshot): AnyStateNode[] {
  return status === 'active' ? _nodes : [];
}
