import type { ActorId, BusEvents } from '../runtime/bus.ts';
import { writesIn } from '../runtime/mode.ts';
import type { Pool } from '../runtime/pool.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { Difference, DriftKind } from './difference.ts';
import { differencesOf } from './differences.ts';
import { DriftLedger } from './drift-ledger.ts';
import { driftMetrics } from './drift-metrics.ts';

export const DEFAULT_GRACE_MS = 30_000;

/** How often to look whether a broken watch is back. */
const BLIND_POLL_MS = 1000;

type Observed = Pick<Runtime, 'mode' | 'clock' | 'bus' | 'caches' | 'pools'>;

/** One stock controller under watch. */
interface Ward {
  readonly pool: Pool;
  /** By subject. Only those with differences. */
  readonly cases: Map<string, Case>;
  count: number;
  /** Since when all of the type's watches have been open; undefined while one is not. */
  seeingSince: number | undefined;
}

interface Case {
  readonly actor: ActorId;
  readonly ledger: DriftLedger;
  timer?: unknown;
}

/**
 * Holds the stock controllers to the plans that the mode withholds. A difference that outlasts the grace period is
 * drift, which goes out on the bus. A standby's withheld plans say nothing of the stock controllers, and are ignored.
 */
export class Watchdog {
  readonly #runtime: Observed;
  readonly #graceMs: number;
  /** By type name. */
  readonly #wards = new Map<string, Ward>();

  /** Make it before the runtime starts. */
  constructor(runtime: Observed, graceMs: number = DEFAULT_GRACE_MS) {
    this.#runtime = runtime;
    this.#graceMs = graceMs;
    for (const [name, pool] of runtime.pools) {
      if (!pool.type.replaces || writesIn(runtime.mode, pool.type)) continue;
      this.#wards.set(name, { pool, cases: new Map(), count: 0, seeingSince: undefined });
    }
    if (this.#wards.size === 0) return;
    runtime.bus
      .on('plan', (event) => this.#onPlan(event))
      .on('retire', ({ actor }) => this.#update(actor, [], false))
      .on('watch', () => this.#onWatch());
  }

  /** The names of the types that it watches over. */
  get types(): string[] {
    return [...this.#wards.keys()];
  }

  /** The actor's drift, oldest first. */
  of({ type, key }: ActorId): Difference[] {
    return this.#wards.get(type)?.cases.get(key)?.ledger.drift ?? [];
  }

  /** How many differences of the type's actors are drift. */
  count(type: string): number {
    return this.#wards.get(type)?.count ?? 0;
  }

  /** Leaves no timer, and reports nothing more: drift does not heal by our going. */
  stop(): void {
    for (const { cases } of this.#wards.values()) for (const found of cases.values()) this.#disarm(found);
    this.#wards.clear();
  }

  #onPlan({ actor, plan, changes }: Parameters<BusEvents['plan']>[0]): void {
    const member = this.#wards.get(actor.type)?.pool.actors.get(actor.key)?.member;
    if (member) this.#update(actor, differencesOf(plan, member.owned), changes.owned);
  }

  /** With a cache that is behind, the difference may be ours. So the grace period counts only while all watches are open. */
  #onWatch(): void {
    const { caches, clock } = this.#runtime;
    const broken = new Set(caches.watches.filter(({ phase }) => phase !== 'watching').map(({ kind }) => kind.plural));
    for (const ward of this.#wards.values()) {
      const blind = ward.pool.type.kinds.some(({ plural }) => broken.has(plural));
      ward.seeingSince = blind ? undefined : (ward.seeingSince ?? clock.monotonic());
    }
  }

  #update(actor: ActorId, differences: readonly Difference[], afterWrite: boolean): void {
    const { bus, clock } = this.#runtime;
    const ward = this.#wards.get(actor.type);
    if (!ward || (differences.length === 0 && !ward.cases.has(actor.key))) return;
    const found = ward.cases.get(actor.key) ?? { actor, ledger: new DriftLedger() };
    const { healed, endedAfterMs } = found.ledger.update(differences, clock.monotonic());
    if (afterWrite && endedAfterMs !== undefined) {
      bus.emit('measure', { metric: driftMetrics.lag, value: endedAfterMs / 1000, labels: { type: actor.type } });
    }
    if (found.ledger.isEmpty) ward.cases.delete(actor.key);
    else ward.cases.set(actor.key, found);
    this.#review(ward, found, healed);
  }

  /** Reports what has become drift or healed, and sets the timer for the next difference in line. */
  #review(ward: Ward, found: Case, healed: readonly Difference[] = []): void {
    const { bus, clock } = this.#runtime;
    const { actor, ledger } = found;
    // A batching actor sees the stock controller's write that much later.
    const cutoff = clock.monotonic() - this.#graceMs - (ward.pool.type.batch?.ms ?? 0);
    const appeared = (ward.seeingSince ?? Infinity) <= cutoff ? ledger.ripen(cutoff) : [];
    this.#disarm(found);
    const { pendingSince } = ledger;
    if (pendingSince < Infinity) {
      const ms = ward.seeingSince === undefined ? BLIND_POLL_MS : Math.max(pendingSince, ward.seeingSince) - cutoff;
      found.timer = clock.setTimeout(() => this.#review(ward, found), Math.min(Math.ceil(ms), 2 ** 31 - 1));
    }
    if (appeared.length + healed.length === 0) return;

    ward.count += appeared.length - healed.length;
    const steps = new Map<DriftKind, number>();
    for (const { kind } of appeared) steps.set(kind, (steps.get(kind) ?? 0) + 1);
    for (const { kind } of healed) steps.set(kind, (steps.get(kind) ?? 0) - 1);
    for (const [kind, value] of steps) {
      bus.emit('measure', { metric: driftMetrics.drift, value, labels: { type: actor.type, kind } });
    }
    bus.emit('drift', { actor, appeared, healed, current: ledger.drift });
  }

  #disarm(found: Case): void {
    if (found.timer !== undefined) this.#runtime.clock.clearTimeout(found.timer);
    found.timer = undefined;
  }
}
