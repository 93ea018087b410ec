import type { Actor } from '../../runtime/actor/actor.ts';
import type { Pool } from '../../runtime/root/pool.ts';
import type { Chart } from '../chart/chart.ts';
import { chartOf } from '../chart/chart-of.ts';
import { typeMachine } from '../chart/type-machine.ts';
import type { History } from '../history/history.ts';
import type { TypeRecord } from '../history/type-record.ts';
import type { ActorSummary } from './frame.ts';

/** One type's actors and chart, as all of its viewers share them. */
export class TypeView {
  readonly pool: Pool;
  readonly chart: Chart;
  readonly history: History;
  /** Weak, so that no retired actor is kept for a viewer that has left. */
  #sorted: WeakRef<Actor[]> | undefined;
  #retirements = 0;

  constructor(pool: Pool, history: History) {
    this.pool = pool;
    this.history = history;
    this.chart = chartOf(typeMachine(pool.type), pool.type.name);
  }

  get record(): TypeRecord {
    return this.history.of(this.pool.type.name);
  }

  /** The list is sorted again only after an actor came or went, or after nobody held it. */
  byName(): readonly Actor[] {
    const { actors } = this.pool;
    let sorted = this.#sorted?.deref();
    if (sorted?.length !== actors.size || this.#retirements !== this.record.retirements) {
      sorted = [...actors.keys()].sort().flatMap((key) => actors.get(key) ?? []);
      [this.#sorted, this.#retirements] = [new WeakRef(sorted), this.record.retirements];
    }
    return sorted;
  }

  summaryOf(actor: Actor): ActorSummary {
    const { id, ownState, syncState, restarts, unsettledSince, clock } = actor;
    const { own, sync, writes, drift } = this.record;
    return {
      key: id.key,
      state: [own.idsOf(ownState), sync.idsOf(syncState)].filter(Boolean).join() || 'starting',
      unsettledMs: unsettledSince === undefined ? undefined : Math.round(clock.monotonic() - unsettledSince),
      restarts,
      writes: writes.get(id) ?? 0,
      drift: drift.get(id) ?? 0,
      endpoints: this.history.readiness.of(actor),
    };
  }
}
