import type { AnyTransitionDefinition } from 'xstate';
import type { ActorId } from '../../runtime/bus.ts';
import { transitionId } from '../chart/transition-id.ts';
import type { Tally } from './trails.ts';

/** The counters of one actor type, or of the root. */
export class TypeRecord {
  /** Rises whenever an actor comes or goes. */
  census = 0;
  /** Only actors that have written are here. */
  readonly writes: Map<ActorId, number> = new Map();
  /** Only actors that have drift now are here, with the number of their differences. */
  readonly drift: Map<ActorId, number> = new Map();
  readonly #tallies = new Map<string, Tally>();
  readonly #byDefinition = new WeakMap<AnyTransitionDefinition, Tally>();

  /** How often each transition has been taken, by its id in the chart. */
  get taken(): Record<string, number> {
    return Object.fromEntries([...this.#tallies.values()].map(({ id, count }) => [id, count]));
  }

  count(transition: AnyTransitionDefinition): Tally {
    let tally = this.#byDefinition.get(transition);
    if (!tally) {
      const id = transitionId(transition);
      tally = this.#tallies.get(id) ?? { id, count: 0 };
      this.#tallies.set(id, tally);
      this.#byDefinition.set(transition, tally);
    }
    tally.count++;
    return tally;
  }
}
