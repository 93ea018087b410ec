import type { AnyStateMachine, AnyTransitionDefinition } from 'xstate';
import type { ActorId } from '../../runtime/bus.ts';
import { SYNC } from '../chart/chart.ts';
import { idsIn, ownRegionOf, transitionId } from '../chart/ids.ts';
import type { Tally } from './trails.ts';

/** What is counted of one machine, under the ids that it has as a region of a chart. */
export class MachineRecord {
  readonly region: string;
  readonly #tallies = new Map<AnyTransitionDefinition, Tally>();
  readonly #ids = new Map<string, string>();

  constructor(region: string) {
    this.region = region;
  }

  /** How often each transition has been taken. */
  get taken(): Record<string, number> {
    return Object.fromEntries([...this.#tallies.values()].map(({ id, count }) => [id, count]));
  }

  count(transition: AnyTransitionDefinition): Tally {
    let tally = this.#tallies.get(transition);
    if (!tally) this.#tallies.set(transition, (tally = { id: transitionId(transition, this.region), count: 0 }));
    tally.count++;
    return tally;
  }

  /** All actors in one state share the string. */
  idsOf(state: string): string {
    let ids = this.#ids.get(state);
    if (ids === undefined) this.#ids.set(state, (ids = idsIn(this.region, state)));
    return ids;
  }
}

/** The counters of one actor type. */
export class TypeRecord {
  readonly own: MachineRecord;
  readonly sync: MachineRecord = new MachineRecord(SYNC);
  /** Only actors that have written are here. */
  readonly writes: Map<ActorId, number> = new Map();
  /** Only actors that have drift now are here, with the number of their differences. */
  readonly drift: Map<ActorId, number> = new Map();
  retirements = 0;

  constructor(machine: AnyStateMachine | undefined) {
    this.own = new MachineRecord(ownRegionOf(machine));
  }
}
