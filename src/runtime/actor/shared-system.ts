import { type AnyActor, type AnyStateMachine, createActor, fromCallback, type InspectionEvent } from 'xstate';
import type { Clock } from '../../base/clock.ts';
import { inspectedBy } from './transitions.ts';

/** A system takes 2 KB, and each actor that stops scans all of its system's timers. */
const ACTORS_PER_SYSTEM = 64;

const filling = new WeakMap<Clock, { readonly founder: AnyActor; room: number }>();
const inspectors = new WeakMap<object, (event: InspectionEvent) => void>();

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
  // XState's own copy has a hidden class to itself, of 400 bytes. The input has been used by now.
  actor.options = place.founder.options;
  inspectors.set(actor, inspect);
  return actor;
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
