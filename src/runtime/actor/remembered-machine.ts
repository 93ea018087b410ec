import type { AnyStateMachine, AnyStateNode, EventObject } from 'xstate';
import type { Host } from './host.ts';
import { OwnMachine } from './own-machine.ts';
import type { Transition } from './transitions.ts';

/** A state that some actor has been in. */
interface Place {
  readonly state: string;
  readonly regions: OwnMachine['regions'];
  /** Event types that lead here from the start. */
  readonly path: readonly string[];
  /** By event type; null if it is not heard. */
  readonly moves: Map<string, Move | null>;
}

interface Move {
  readonly steps: readonly Transition[];
  readonly to: Place;
}

/** A type may make up event types without end. */
const MOST_MOVES = 256;

/** By state, the initial one first. Null for a machine that is more than states. */
const placesOf = new WeakMap<AnyStateMachine, Map<string, Place> | null>();

/** Whether where it goes follows from its state and an event's type alone, and it does nothing on the way. */
export function isOnlyStates(machine: AnyStateMachine): boolean {
  const isInert = ({
    type,
    entry,
    exit,
    invoke,
    output,
    initial,
    always,
    transitions,
    states,
  }: AnyStateNode): boolean =>
    type !== 'history' &&
    entry.length + exit.length + invoke.length + initial.actions.length === 0 &&
    !always &&
    !output &&
    [...transitions.values()].flat().every(({ actions, guard }) => actions.length === 0 && !guard) &&
    Object.values(states).every(isInert);
  if (!placesOf.has(machine))
    placesOf.set(machine, typeof machine.config.context !== 'function' && isInert(machine.root) ? new Map() : null);
  return placesOf.get(machine) !== null;
}

/**
 * One run of a machine that `isOnlyStates`. XState takes each step once, and all of the type's actors share its answer,
 * which spares each a running machine of 3 KB.
 */
export class RememberedMachine implements Pick<OwnMachine, 'regions' | 'show' | 'send' | 'stop'> {
  readonly #machine: AnyStateMachine;
  readonly #host: Pick<Host, 'clock' | 'show'>;
  #place: Place;
  #shown = false;
  #stopped = false;

  constructor(machine: AnyStateMachine, host: Pick<Host, 'clock' | 'show'>) {
    this.#machine = machine;
    this.#host = host;
    const [initial] = placesOf.get(machine)?.values() ?? [];
    this.#place = initial ?? (this.#run([]) as Move).to;
  }

  get regions(): OwnMachine['regions'] {
    return this.#place.regions;
  }

  show(): void {
    if (!this.#shown) this.#host.show(this.#place.state);
    this.#shown = true;
  }

  send({ type }: EventObject): boolean {
    if (this.#stopped) return false;
    const { moves, path } = this.#place;
    let move = moves.get(type);
    if (move === undefined) {
      move = this.#run([...path, type]);
      if (moves.size < MOST_MOVES) moves.set(type, move);
    }
    if (!move) return false;
    this.#place = move.to;
    if (this.#shown) for (const step of move.steps) this.#host.show(step);
    return true;
  }

  stop(): void {
    this.#stopped = true;
  }

  /** What a real machine does with the last of these events. */
  #run(path: readonly string[]): Move | null {
    const seen: (string | Transition)[] = [];
    const host = { clock: this.#host.clock, show: (step: string | Transition) => void seen.push(step) };
    const [real, failures] = [new OwnMachine(this.#machine, undefined, host as Host), [] as unknown[]];
    real.start({ next() {}, error: (thrown) => failures.push(thrown) });
    real.show();
    let heard = true;
    for (const type of path) {
      seen.length = 0;
      heard = real.send({ type });
    }
    const { state, regions } = real;
    real.stop();
    if (failures.length > 0) throw failures[0];
    if (!heard) return null;
    const places = placesOf.get(this.#machine);
    const to = places?.get(state) ?? { state, regions: Object.freeze(regions), path, moves: new Map() };
    places?.set(state, to);
    return { steps: seen.filter((step) => typeof step !== 'string'), to };
  }
}
