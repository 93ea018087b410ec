import { setMaxListeners } from 'node:events';
import { type Clock, sleep } from '../../base/clock.ts';

export interface Rate {
  /** Requests a second; 0 or less means no limit. */
  readonly qps: number;
  readonly burst: number;
}

/** A longer wait is made in parts, as a timer that is out of range fires at once. */
const LONGEST_SLEEP_MS = 3_600_000;

/** A token bucket for the actors' requests, which the server can also pause. Callers are served in order. */
export class RateLimiter {
  readonly #intervalMs: number;
  readonly #burstMs: number;
  readonly #clock: Clock;
  readonly #stopped = new AbortController();
  /** When the bucket will be full again. */
  #fullAt = -Infinity;
  #pausedUntil = -Infinity;

  constructor({ qps, burst }: Rate, clock: Clock) {
    this.#intervalMs = qps > 0 ? 1000 / qps : 0;
    this.#burstMs = this.#intervalMs * burst;
    this.#clock = clock;
    // One listener for each waiting actor is no leak.
    setMaxListeners(0, this.#stopped.signal);
  }

  /** Resolves when one request may be sent, or at `stop`. */
  async take(): Promise<void> {
    const now = this.#clock.monotonic();
    this.#fullAt = Math.max(this.#fullAt, now) + this.#intervalMs;
    const dueAt = this.#fullAt - this.#burstMs;
    const { signal } = this.#stopped;
    while (!signal.aborted) {
      const waitMs = Math.max(dueAt, this.#pausedUntil) - this.#clock.monotonic();
      if (waitMs < 1e-3) return;
      await sleep(this.#clock, Math.min(LONGEST_SLEEP_MS, Math.ceil(waitMs)), signal);
    }
  }

  pause(ms: number): void {
    this.#pausedUntil = Math.max(this.#pausedUntil, this.#clock.monotonic() + ms);
  }

  stop(): void {
    this.#stopped.abort();
  }
}
