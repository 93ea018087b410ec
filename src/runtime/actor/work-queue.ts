import type { Clock } from '../../base/clock.ts';

/** Fresh changes go ahead of start-up work and retries. */
export type Lane = 'fresh' | 'background';

export interface TurnTaker {
  /** The turn lasts until `leave`. */
  takeTurn(): void;
}

export interface QueueStats {
  readonly depth: number;
  readonly adds: number;
  /** How long each turn under way has lasted. */
  readonly runningMs: readonly number[];
}

/** So that other work is served in between, when turns end as soon as they begin. */
const GRANTS_PER_TICK = 25;
/** One grant in this many prefers the background lane, which therefore never starves. */
const BACKGROUND_SHARE = 8;

/** Bounds how many actors of one type plan and write at once. */
export class TurnQueue {
  readonly #size: number;
  readonly #clock: Clock;
  readonly #onTurnEnd: (waitedMs: number, workedMs: number) => void;
  /** The time at which each began to wait. */
  readonly #waiting = { fresh: new Map<TurnTaker, number>(), background: new Map<TurnTaker, number>() };
  readonly #running = new Map<TurnTaker, { lane: Lane; queuedAt: number; startedAt: number }>();
  #inBackground = 0;
  #adds = 0;
  #grants = 0;
  #scheduled = false;
  #drained: (() => void) | undefined;

  constructor(size: number, clock: Clock, onTurnEnd: (waitedMs: number, workedMs: number) => void) {
    this.#size = size;
    this.#clock = clock;
    this.#onTurnEnd = onTurnEnd;
  }

  get stats(): QueueStats {
    const now = this.#clock.monotonic();
    const runningMs = [...this.#running.values()].map(({ startedAt }) => now - startedAt);
    return { depth: this.#waiting.fresh.size + this.#waiting.background.size, adds: this.#adds, runningMs };
  }

  /** Asking again can move a taker to the fresh lane, and never back. The turn is never given at once. */
  request(taker: TurnTaker, lane: Lane): void {
    const { fresh, background } = this.#waiting;
    if (fresh.has(taker)) return;
    const queuedAt = background.get(taker);
    if (queuedAt === undefined) this.#adds++;
    else if (lane === 'fresh') background.delete(taker);
    this.#waiting[lane].set(taker, queuedAt ?? this.#clock.monotonic());
    this.#schedule();
  }

  /** Ends the taker's turn, or its wait. */
  leave(taker: TurnTaker): void {
    this.#waiting.fresh.delete(taker);
    this.#waiting.background.delete(taker);
    const turn = this.#running.get(taker);
    if (!turn) return;
    this.#running.delete(taker);
    if (turn.lane === 'background') this.#inBackground--;
    this.#onTurnEnd(turn.startedAt - turn.queuedAt, this.#clock.monotonic() - turn.startedAt);
    if (this.#running.size === 0) this.#drained?.();
    this.#schedule();
  }

  isRunning(taker: TurnTaker): boolean {
    return this.#running.has(taker);
  }

  /** Gives no more turns, and resolves when those under way have ended. */
  drain(): Promise<void> {
    return new Promise((resolve) => {
      this.#drained = resolve;
      if (this.#running.size === 0) resolve();
    });
  }

  #schedule(): void {
    if (this.#scheduled || !this.#nextLane()) return;
    this.#scheduled = true;
    this.#clock.defer(() => {
      for (let granted = 0; granted < GRANTS_PER_TICK && this.#grant(); ) granted++;
      this.#scheduled = false;
      this.#schedule();
    });
  }

  #grant(): boolean {
    const lane = this.#nextLane();
    if (!lane) return false;
    for (const [taker, queuedAt] of this.#waiting[lane]) {
      this.#waiting[lane].delete(taker);
      this.#running.set(taker, { lane, queuedAt, startedAt: this.#clock.monotonic() });
      if (lane === 'background') this.#inBackground++;
      this.#grants++;
      taker.takeTurn();
      break;
    }
    return true;
  }

  #nextLane(): Lane | undefined {
    if (this.#drained || this.#running.size >= this.#size) return undefined;
    const { fresh, background } = this.#waiting;
    // Background work takes half of the places, so that a fresh change waits neither for one nor long at the server.
    const backgroundMayGo = background.size > 0 && this.#inBackground < Math.ceil(this.#size / 2);
    if (backgroundMayGo && (fresh.size === 0 || this.#grants % BACKGROUND_SHARE === BACKGROUND_SHARE - 1)) {
      return 'background';
    }
    return fresh.size > 0 ? 'fresh' : undefined;
  }
}
