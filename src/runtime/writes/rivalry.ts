import { FIELD_MANAGER } from '../../kube/api-client.ts';
import type { Metadata } from '../../kube/kind.ts';
import { lastWritersOf, STOCK_FIELD_MANAGERS } from '../../kube/wire/last-writers.ts';
import { type Backoff, backoffDelay } from '../../base/backoff.ts';
import type { Clock } from '../../base/clock.ts';

export const RIVAL_MANAGERS: readonly string[] = [...STOCK_FIELD_MANAGERS, FIELD_MANAGER];

/** The wait before the nth repair in a row. */
const YIELD: Backoff = { firstMs: 1000, maxMs: 30_000 };
/**
 * Whoever undoes this many repairs in a row, each this soon, is no person. The garbage collector does, and names no
 * manager, while a lagging cache still shows an owner that is gone.
 */
const FIGHT = { rounds: 10, withinMs: 1000 };
/** A rival that has been quiet for this long has gone. */
const TRUCE_MS = 120_000;
/** How long a write under our own name may yet arrive: the last leader's, or one of ours whose answer was lost. */
const LATE_WRITE_MS = 35_000;

/** A version of one of the actor's objects that a controller wrote. */
export interface Sighting {
  readonly manager: string;
  readonly name: string;
  readonly version: string;
}

/** One actor's dealings with another controller that writes its objects, and the pace of its repairs. */
export class Rivalry {
  readonly #clock: Clock;
  /** Our own writes that the watch has yet to show. */
  #unechoed: Set<string> | undefined;
  /** These may still prove to be echoes that overtook their replies. */
  #suspects: Sighting[] | undefined;
  #excusedUntil = -Infinity;
  #seenAt = -Infinity;
  #repairs = 0;
  #repairedAt = -Infinity;
  /** Repairs in a row that were undone at once, by whomever. */
  #rounds = 0;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  get contested(): boolean {
    return this.#clock.monotonic() - this.#seenAt < TRUCE_MS;
  }

  /** How long the next repair should wait. Even the first does, as the rival may have heard of a Pod before we have. */
  get holdMs(): number {
    const paced = this.#repairedAt + backoffDelay(YIELD, this.#repairs + 1, () => 0);
    const dueAt = this.contested ? Math.max(this.#seenAt + YIELD.firstMs, paced) : this.#nextRoundAt;
    return Math.max(0, Math.ceil(dueAt - this.#clock.monotonic()));
  }

  get #nextRoundAt(): number {
    const extra = this.#rounds - FIGHT.rounds;
    return this.#repairedAt + (extra < 0 ? 0 : backoffDelay(YIELD, extra + 1, () => 0));
  }

  wrote(version: string): void {
    const at = this.#suspects?.findIndex((suspect) => suspect.version === version) ?? -1;
    if (at >= 0) this.#suspects?.splice(at, 1);
    else (this.#unechoed ??= new Set()).add(version);
  }

  /** For a while, writes under our own name prove nothing. */
  excuseLateWrites(): void {
    this.#excusedUntil = this.#clock.monotonic() + LATE_WRITE_MS;
  }

  /** The watch shows a change to one of the actor's objects. */
  saw(before: Metadata | undefined, after: Metadata): void {
    const { name, resourceVersion: version } = after;
    if (this.#unechoed?.delete(version)) return;
    const excused = this.#clock.monotonic() < this.#excusedUntil;
    const manager = authorsOf(before, after).find(
      (it) => RIVAL_MANAGERS.includes(it) && !(excused && it === FIELD_MANAGER),
    );
    if (manager) (this.#suspects ??= []).push({ manager, name, version });
  }

  /** Call it when no write is under way. Returns the rival's writes since the last call; a `first` opens a contest. */
  judge(awaitsEcho: boolean): (Sighting & { readonly first: boolean })[] | undefined {
    const sightings = this.#suspects;
    this.#suspects = undefined;
    if (!awaitsEcho) this.#unechoed = undefined;
    if (!sightings?.length) return undefined;
    const opens = !this.contested;
    if (opens) [this.#repairs, this.#repairedAt] = [0, -Infinity];
    this.#seenAt = this.#clock.monotonic();
    return sightings.map((sighting, at) => ({ ...sighting, first: opens && at === 0 }));
  }

  /** It is about to write for no other reason than that its objects were changed. */
  repairing(): void {
    const now = this.#clock.monotonic();
    this.#rounds = now - this.#nextRoundAt < FIGHT.withinMs ? this.#rounds + 1 : 1;
    if (this.contested) this.#repairs++;
    this.#repairedAt = now;
  }
}

/** Who may have made this change. A mere removal of fields leaves no trace, and is put down to nobody. */
function authorsOf(before: Metadata | undefined, after: Metadata): readonly string[] {
  const [was, is] = [before && lastWritersOf(before), lastWritersOf(after)];
  if (!is || (was && is.seconds < was.seconds)) return [];
  if (!was || is.seconds > was.seconds) return is.managers;
  if (is.managers.length === 1 && after.generation !== before?.generation) return is.managers;
  return is.managers.filter((manager) => !was.managers.includes(manager));
}

/** For the log and the Event. */
export function rivalMessage(manager: string): string {
  return manager === FIELD_MANAGER
    ? 'another kube-troupe writes the same objects; give all of them one Lease, or stop the other'
    : `${manager} still writes the same objects; turn its controller off, or run with --mode alongside`;
}
