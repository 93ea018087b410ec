import type { Pool } from '../../runtime/root/pool.ts';
import type { Actor } from '../../runtime/actor/actor.ts';
import { syncMachine } from '../../runtime/actor/sync-machine.ts';
import { activeStates, type Chart, CRASHED_STATE, INACTIVE_STATE, supervised } from '../chart/chart.ts';
import { chartOf } from '../chart/chart-of.ts';
import type { TypeRecord } from '../history/type-record.ts';
import type { ActorSummary } from './frame.ts';

/** One type's actors and chart, as all of its viewers share them. */
export class Roster {
  readonly pool: Pool;
  readonly record: TypeRecord;
  readonly chart: Chart;
  /** Weak, so that no retired actor is kept for a viewer that has left. */
  #sorted: WeakRef<Actor[]> | undefined;
  #census = -1;

  constructor(pool: Pool, record: TypeRecord) {
    const { name, machine = syncMachine, desired } = pool.type;
    this.pool = pool;
    this.record = record;
    this.chart = desired ? chartOf(syncMachine, name) : supervised(chartOf(machine, name), true);
  }

  /** The list is sorted again only after an actor came or went, or after nobody held it. */
  byName(): readonly Actor[] {
    let sorted = this.#sorted?.deref();
    if (sorted?.length !== this.pool.actors.size || this.#census !== this.record.census) {
      const { actors } = this.pool;
      sorted = [...actors.keys()].sort().flatMap((key) => actors.get(key) ?? []);
      [this.#sorted, this.#census] = [new WeakRef(sorted), this.record.census];
    }
    return sorted;
  }

  /** A user's machine may have a state named like the supervisor's. */
  stateOf(actor: Actor): string {
    return !actor.type.desired && actor.syncState === 'crashed' ? CRASHED_STATE : actor.state;
  }

  /** The chart's states for a result of `stateOf`. None for an actor that has yet to start. */
  activeIn(state: string): Set<string> {
    if (state === '') return new Set();
    const active = activeStates(this.chart, state);
    return active.size > 0 ? active : new Set([INACTIVE_STATE]);
  }

  summaryOf(actor: Actor): ActorSummary {
    const { state, restarts, unsettledSince } = actor;
    const now = this.pool.facilities.clock.monotonic();
    return {
      key: actor.id.key,
      state: state || 'starting',
      unsettledMs: unsettledSince === undefined ? undefined : Math.round(now - unsettledSince),
      restarts,
      writes: this.record.writes.get(actor.id) ?? 0,
      drift: this.record.drift.get(actor.id) ?? 0,
    };
  }
}
