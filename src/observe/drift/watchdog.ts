import type { ApiClient } from '../../kube/api-client.ts';
import { type ActorId, type BusEvents } from '../../runtime/bus.ts';
import { asError } from '../../base/as-error.ts';
import type { ActorType } from '../../runtime/actor-type.ts';
import { writesIn } from '../../runtime/mode.ts';
import type { Pool } from '../../runtime/root/pool.ts';
import type { Runtime } from '../../runtime/root/runtime.ts';
import type { Difference } from '../../endpoints/difference.ts';
import { differencesOf } from './differences.ts';
import { DriftLedger } from './drift-ledger.ts';
import { driftMetrics } from './drift-metrics.ts';
import { LiveCheck } from './live-check.ts';
import { LONGEST_TIMER_MS } from '../../base/clock.ts';
import { Tally } from '../../base/tally.ts';

export const DEFAULT_GRACE_MS = 30_000;

/** The wait after a live read has failed, or for an actor that has yet to plan. */
const RETRY_MS = 5000;

type Observed = Pick<Runtime, 'mode' | 'clock' | 'bus' | 'caches' | 'pools'>;

/** A user's type may go by what only a writer knows, such as its external inputs. */
function isWatched({ replaces, owns }: ActorType): boolean {
  return replaces !== undefined || Object.values(owns).some(({ manager }) => manager?.endsWith('.kube-troupe.dev'));
}

/** One controller under watch. */
interface WatchedType {
  readonly pool: Pool;
  /** By subject. Only those with differences. */
  readonly cases: Map<string, Case>;
  count: number;
}

interface Case {
  readonly actor: ActorId;
  readonly ledger: DriftLedger;
  /** The differences first seen by this time are not the fault of our caches. */
  confirmedUpTo: number;
  confirming?: boolean;
  timer?: unknown;
}

/**
 * Holds the stock controllers, and whichever troupe writes the selector's, the fallback's and the catalog's slices, to
 * the plans that the mode withholds. A difference that outlasts the grace period, and
 * remains once the caches have caught up with a live read, is drift, which goes out on the bus. A standby's withheld
 * plans say nothing of the stock controllers, and are ignored.
 */
export class Watchdog {
  readonly #runtime: Observed;
  readonly #graceMs: number;
  readonly #live: LiveCheck;
  /** By type name. */
  readonly #watched = new Map<string, WatchedType>();

  /** Make it before the runtime starts. */
  constructor(runtime: Observed, client: ApiClient, graceMs: number = DEFAULT_GRACE_MS) {
    this.#runtime = runtime;
    this.#graceMs = graceMs;
    this.#live = new LiveCheck(client, runtime.clock);
    for (const [name, pool] of runtime.pools) {
      if (!isWatched(pool.type) || writesIn(runtime.mode, pool.type)) continue;
      this.#watched.set(name, { pool, cases: new Map(), count: 0 });
    }
    if (this.#watched.size === 0) return;
    runtime.bus.on('plan', (event) => this.#onPlan(event)).on('retire', ({ actor }) => this.#update(actor, [], false));
    runtime.bus.on('root', ({ to }) => to === 'resigning' && this.#stop());
  }

  /** The names of the types that it watches over. */
  get types(): string[] {
    return [...this.#watched.keys()];
  }

  /** The actor's drift, oldest first. */
  of({ type, key }: ActorId): Difference[] {
    return this.#watched.get(type)?.cases.get(key)?.ledger.drift ?? [];
  }

  /** How many differences of the type's actors are drift. */
  count(type: string): number {
    return this.#watched.get(type)?.count ?? 0;
  }

  /** Leaves no timer, and reports nothing more: drift does not heal by our going. */
  #stop(): void {
    for (const { cases } of this.#watched.values()) for (const found of cases.values()) this.#disarm(found);
    this.#watched.clear();
    this.#live.stop();
  }

  #onPlan({ actor, plan, changes, error }: Parameters<BusEvents['plan']>[0]): void {
    const live = this.#watched.get(actor.type)?.pool.actors.get(actor.key);
    if (!live || error) return;
    // What it borrows is reported for the controller whose it is.
    const own = Object.entries(plan).filter(([name]) => !live.type.owns[name]?.borrowed);
    this.#update(actor, differencesOf(Object.fromEntries(own), live.owned), changes.owned);
  }

  #update(actor: ActorId, differences: readonly Difference[], afterWrite: boolean): void {
    const { bus, clock } = this.#runtime;
    const watched = this.#watched.get(actor.type);
    if (!watched || (differences.length === 0 && !watched.cases.has(actor.key))) return;
    const found = watched.cases.get(actor.key) ?? { actor, ledger: new DriftLedger(), confirmedUpTo: -Infinity };
    const { healed, endedAfterMs } = found.ledger.update(differences, clock.monotonic());
    if (afterWrite && watched.pool.type.replaces && endedAfterMs !== undefined) {
      bus.emit('measure', { metric: driftMetrics.lag, value: endedAfterMs / 1000, labels: { type: actor.type } });
    }
    if (found.ledger.isEmpty) watched.cases.delete(actor.key);
    else watched.cases.set(actor.key, found);
    this.#review(watched, found, true, healed);
  }

  /** Reports what has become drift or healed, and has the next difference in line confirmed when it is due. */
  #review(watched: WatchedType, found: Case, planned: boolean, healed: readonly Difference[] = []): void {
    const { bus, clock } = this.#runtime;
    const { actor, ledger } = found;
    // The ledger is as new as the caches only once the actor has read their changes.
    const current = planned || watched.pool.actors.get(actor.key)?.settled;
    const appeared = current ? ledger.ripen(found.confirmedUpTo) : [];
    this.#disarm(found);
    const { pendingSince } = ledger;
    if (pendingSince < Infinity && !found.confirming) {
      // A batching actor sees the stock controller's write that much later.
      const cutoff = clock.monotonic() - this.#graceMs - (watched.pool.type.batch?.ms ?? 0);
      if (pendingSince <= found.confirmedUpTo) this.#arm(watched, found, RETRY_MS);
      else if (pendingSince > cutoff) this.#arm(watched, found, pendingSince - cutoff);
      else void this.#confirm(watched, found, cutoff);
    }
    if (appeared.length + healed.length === 0) return;

    watched.count += appeared.length - healed.length;
    const steps = Tally.by(appeared, ({ kind }) => kind);
    for (const { kind } of healed) steps.add(kind, -1);
    for (const [kind, value] of steps) {
      bus.emit('measure', { metric: driftMetrics.drift, value, labels: { type: actor.type, kind } });
    }
    bus.emit('drift', { actor, appeared, healed, current: ledger.drift });
  }

  /** A watch can be open and yet behind, and then the difference is ours. */
  async #confirm(watched: WatchedType, found: Case, cutoff: number): Promise<void> {
    const { bus, caches } = this.#runtime;
    const { type, key } = found.actor;
    const { namespace = '' } = watched.pool.actors.get(key) ?? {};
    found.confirming = true;
    const checks = watched.pool.type.kinds.map((kind) => this.#live.caughtUp(caches.storeOf(kind), namespace));
    const error = await Promise.all(checks).then(() => undefined, asError);
    found.confirming = false;
    if (this.#watched.get(type)?.cases.get(key) !== found) return;
    if (error) {
      bus.emit('warning', { message: 'cannot tell whether a difference is drift', error });
      return this.#arm(watched, found, RETRY_MS);
    }
    found.confirmedUpTo = cutoff;
    this.#review(watched, found, false);
  }

  #arm(watched: WatchedType, found: Case, ms: number): void {
    const delay = Math.min(Math.ceil(ms), LONGEST_TIMER_MS);
    found.timer = this.#runtime.clock.setTimeout(() => this.#review(watched, found, false), delay);
  }

  #disarm(found: Case): void {
    this.#runtime.clock.clearTimeout(found.timer);
    found.timer = undefined;
  }
}
