import type { Pool } from '../../runtime/root/pool.ts';
import { CRASHED, type Supervisor } from '../../runtime/actor/actor.ts';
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
  #sorted: WeakRef<Supervisor[]> | undefined;
  #census = -1;

  constructor(pool: Pool, record: TypeRecord) {
    const { name, machine, syncMachine } = pool.type;
    this.pool = pool;
    this.record = record;
    this.chart = supervised(chartOf(machine, name), machine !== syncMachine);
  }

  /** The list is sorted again only after an actor came or went, or after nobody held it. */
  byName(): readonly Supervisor[] {
    let sorted = this.#sorted?.deref();
    if (sorted?.length !== this.pool.actors.size || this.#census !== this.record.census) {
      const { actors } = this.pool;
      sorted = [...actors.keys()].sort().flatMap((key) => actors.get(key) ?? []);
      [this.#sorted, this.#census] = [new WeakRef(sorted), this.record.census];
    }
    return sorted;
  }

  /** A user's machine may have a state named like the supervisor's. */
  stateOf(actor: Supervisor): string {
    return actor.state === CRASHED && actor.syncState === CRASHED ? CRASHED_STATE : actor.state;
  }

  /** The chart's states for a result of `stateOf`. None for an actor that has yet to start. */
  activeIn(state: string): Set<string> {
    if (state === '') return new Set();
    const active = activeStates(this.chart, state);
    return active.size > 0 ? active : new Set([INACTIVE_STATE]);
  }

  summaryOf(actor: Supervisor): ActorSummary {
    const { member, state, restarts, unsettledSince } = actor;
    const now = this.pool.facilities.clock.monotonic();
    return {
      key: member.id.key,
      state: state || 'starting',
      unsettledMs: unsettledSince === undefined ? undefined : Math.round(now - unsettledSince),
      restarts,
      writes: this.record.writes.get(member.id) ?? 0,
      drift: this.record.drift.get(member.id) ?? 0,
    };
  }
}
