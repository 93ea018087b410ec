/** Allows a burst, then one more every `refillMs`. Times are monotonic milliseconds. */
export class TokenBucket {
  readonly #refillMs: number;
  readonly #burstMs: number;
  #fullAt = Number.NEGATIVE_INFINITY;

  constructor({ burst, refillMs }: { burst: number; refillMs: number }) {
    this.#refillMs = refillMs;
    this.#burstMs = (burst - 1) * refillMs;
  }

  /** Takes a token and returns 0, or takes none and returns how long until there is one. */
  take(now: number): number {
    const waitMs = this.#fullAt - this.#burstMs - now;
    if (waitMs > 0) return Math.ceil(waitMs);
    this.#fullAt = Math.max(this.#fullAt, now) + this.#refillMs;
    return 0;
  }
}
