import type { AnyStateMachine, AnyTransitionDefinition } from 'xstate';
import type { ActorId } from '../../runtime/bus.ts';
import { SYNC } from '../chart/chart.ts';
import { idsIn, ownRegionOf, transitionId } from '../chart/ids.ts';
import type { Tally } from './trails.ts';

const RATE_WINDOW_MS = 10_000;
const SAMPLE_MS = 1000;

/** What is counted of one machine, under the ids that it has as a region of a chart. */
export class MachineRecord {
  readonly region: string;
  readonly #tallies = new Map<AnyTransitionDefinition, Tally>();
  /** The counts, in the order of `#tallies`, before the first transition of each of the latest seconds that had one. */
  readonly #samples: { readonly at: number; readonly counts: readonly number[] }[] = [];
  #sampleDue = 0;
  readonly #ids = new Map<string, string>();

  constructor(region: string) {
    this.region = region;
  }

  /** How often a second each transition was taken in the last ten, for those that were. */
  rates(now: number): Record<string, number> {
    const first = this.#samples.find(({ at }) => at >= now - RATE_WINDOW_MS);
    const seconds = Math.max(SAMPLE_MS, Math.min(now, RATE_WINDOW_MS)) / 1000;
    const rates = [...this.#tallies.values()].map(({ id, count }, n): [string, number] => [
      id,
      first ? (count - (first.counts[n] ?? 0)) / seconds : 0,
    ]);
    return Object.fromEntries(rates.filter(([, rate]) => rate > 0));
  }

  count(transition: AnyTransitionDefinition, now: number): Tally {
    if (now >= this.#sampleDue) {
      this.#sampleDue = now + SAMPLE_MS;
      const sample = { at: now, counts: [...this.#tallies.values()].map(({ count }) => count) };
      if (this.#samples.push(sample) > RATE_WINDOW_MS / SAMPLE_MS + 1) this.#samples.shift();
    }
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
