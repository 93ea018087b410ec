import type { Dice } from '../dice.ts';
import type { Call } from './call.ts';

/** What becomes of one request. */
export interface Fate {
  /** For the trace and the tally. */
  readonly fault?: string;
  /** Answered with this status, and never carried out. */
  readonly refuse?: number;
  /** The refusal is an admission webhook's, which asks for a wait of ten minutes. */
  readonly byWebhook?: boolean;
  /** The request never reaches the server. */
  readonly lost?: boolean;
  /** What the client gets in place of the server's answer. */
  readonly instead?: 'reset' | 'silence' | 'half' | 504;
  /** The client is told of a reset at once, and the request goes on. */
  readonly late?: boolean;
  readonly crash?: 'before' | 'after';
  /** The process stalls as soon as the request has left. */
  readonly stall?: boolean;
  readonly thereMs?: number;
  readonly backMs?: number;
}

type Hazard = (call: Call, dice: Dice) => Fate | false;

const refusal =
  (refuse: number, applies: (call: Call) => boolean = () => true): Hazard =>
  (call) =>
    applies(call) && { refuse };

/** The faults that strike single requests. Each gives false for a request that it does not apply to. */
export const HAZARDS: Record<string, Hazard> = {
  '401': refusal(401),
  '403': refusal(403),
  // A 404 for a `get` is an answer rather than a failure, and no client can survive a server that lies.
  '404': refusal(404, ({ verb }) => verb !== 'get'),
  '409': refusal(409, ({ writes }) => writes),
  '410': refusal(410, ({ verb }) => verb === 'watch' || verb === 'list'),
  '422': refusal(422, ({ writes }) => writes),
  '429': refusal(429),
  '5xx': (_, dice) => ({ refuse: dice.pick([500, 502, 503, 504]) }),
  'lost request': (_, dice) => ({ lost: true, instead: dice.pick(['reset', 'silence']) }),
  'lost reply': ({ verb }, dice) => verb !== 'watch' && { instead: dice.pick(['reset', 'silence', 'half', 504]) },
  'lost reply to a create': ({ verb }, dice) => verb === 'create' && { instead: dice.pick(['reset', 'half', 504]) },
  'late commit': ({ writes }, dice) => writes && { late: true, thereMs: dice.duration(3000) },
  'slow request': (_, dice) => ({ thereMs: dice.duration(8000) }),
  'event before reply': ({ writes }, dice) => writes && { backMs: 50 + dice.duration(8000) },
  'slow read': ({ writes }, dice) => !writes && { backMs: dice.duration(20_000) },
  'pause during a write': ({ writes, kind }) => writes && kind !== 'Lease' && { stall: true },
  'crash before a write': ({ writes }, dice) => writes && dice.chance(0.3) && { crash: 'before' },
  'crash after a write': ({ writes }, dice) => writes && dice.chance(0.3) && { crash: 'after' },
};

/** Decides the fate of every request. */
export class Weather {
  /** Each applies to all requests until it is removed. The first that gives a fate wins. */
  readonly rules = new Set<(call: Call, process: string) => Fate | false>();
  /** How far behind each process's watch of a kind is, by `process kind`. */
  readonly lagMs = new Map<string, number>();
  readonly #dice: Dice;
  #hazards: string[] = [];
  #rate = 0;
  #jitterMs = 0;

  constructor(dice: Dice) {
    this.#dice = dice;
  }

  /** A few hazards at a time reach states that all of them together would only scramble. */
  storm(favourites: readonly string[]): void {
    const dice = this.#dice;
    this.#hazards = dice.some(Object.keys(HAZARDS), dice.pick([0.1, 0.25, 0.7]));
    this.#hazards.push(...favourites);
    this.#rate = dice.pick([0.05, 0.15, 0.4]);
    this.#jitterMs = dice.pick([0, 5, 40]);
  }

  clear(): void {
    this.#rate = this.#jitterMs = 0;
    this.rules.clear();
    this.lagMs.clear();
  }

  fateOf(call: Call, process: string): Fate {
    const dice = this.#dice;
    const ordinary = { thereMs: dice.between(0, this.#jitterMs), backMs: dice.between(0, this.#jitterMs) };
    for (const rule of this.rules) {
      const fate = rule(call, process);
      if (fate) return { ...ordinary, ...fate };
    }
    // Renewals are so many that at the full rate no leader would last.
    const fault = dice.chance(call.kind === 'Lease' ? this.#rate / 3 : this.#rate) && dice.pick(this.#hazards);
    const fate = fault && HAZARDS[fault](call, dice);
    return fate ? { ...ordinary, ...fate, fault } : ordinary;
  }

  eventDelayMs(kind: string, process: string): number {
    return (this.lagMs.get(`${process} ${kind}`) ?? 0) + this.#dice.between(0, this.#jitterMs);
  }
}
