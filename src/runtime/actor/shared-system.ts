import {
  type AnyActor,
  type AnyStateMachine,
  type AnyStateNode,
  createActor,
  fromCallback,
  type InspectionEvent,
} from 'xstate';
import type { Clock } from '../../base/clock.ts';
import { inspectedBy } from './transitions.ts';

/** A system takes 2 KB, and each actor that stops scans all of its system's timers. */
const ACTORS_PER_SYSTEM = 64;

const filling = new WeakMap<Clock, { readonly founder: AnyActor; room: number }>();
const inspectors = new WeakMap<object, (event: InspectionEvent) => void>();
const onlyStates = new WeakMap<AnyStateMachine, boolean>();

/** A root actor in a system that it shares, so its machine must give no `systemId`. `inspect` hears of its microsteps only. */
export function createInSharedSystem(
  machine: AnyStateMachine,
  input: unknown,
  clock: Clock,
  inspect: (event: InspectionEvent) => void,
): AnyActor {
  let place = filling.get(clock);
  if (!place?.room) filling.set(clock, (place = { founder: found(clock), room: ACTORS_PER_SYSTEM }));
  place.room--;
  // A parent is the only way into a system. Without one, the actor can be stopped, and keeps its errors to itself.
  const actor = createActor(machine, { input, parent: place.founder });
  actor._parent = undefined;
  // XState's own copy has a hidden class to itself, of 400 bytes.
  actor.options = { input, clock };
  inspectors.set(actor, inspect);
  return actor;
}

/** It has no action, child or computed context, and so no way to reach its system. */
export function isOnlyStates(machine: AnyStateMachine): boolean {
  const isInert = ({ entry, exit, invoke, initial, always = [], transitions, states }: AnyStateNode): boolean =>
    entry.length + exit.length + invoke.length === 0 &&
    [initial, ...always, ...[...transitions.values()].flat()].every(({ actions }) => actions.length === 0) &&
    Object.values(states).every(isInert);
  if (!onlyStates.has(machine))
    onlyStates.set(machine, typeof machine.config.context !== 'function' && isInert(machine.root));
  return onlyStates.get(machine) === true;
}

/** An actor that never starts. */
function found(clock: Clock): AnyActor {
  const founder = createActor(
    fromCallback(() => {}),
    { clock },
  );
  // Every root calls this as it starts, and it would set the others' timers a second time.
  founder.system.start = () => {};
  return inspectedBy((event) => event.type === '@xstate.microstep' && inspectors.get(event.actorRef)?.(event), founder);
}
