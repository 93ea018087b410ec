/** Allows a burst, then one more every `refillMs`. Times are monotonic milliseconds. */
export class TokenBucket {
  readonly #refillMs: number;
  readonly #burstMs: number;
  #fullAt = Number.NEGATIVE_INFINITY;

  constructor({ burst, refillMs }: { burst: number; refillMs: number }) {
    this.#refillMs = refillMs;
    this.#burstMs = (burst - 1) * refillMs;
  }

  /** How long until there is a token. */
  waitMs(now: number): number {
    return Math.max(0, Math.ceil(this.#fullAt - this.#burstMs - now));
  }

  /** Takes a token and returns 0, or takes none and returns how long until there is one. */
  take(now: number): number {
    return this.waitMs(now) || this.reserve(now);
  }

  /** Takes the next token, even one that is still to come, and returns how long until it has. */
  reserve(now: number): number {
    const waitMs = this.waitMs(now);
    this.#fullAt = Math.max(this.#fullAt, now) + this.#refillMs;
    return waitMs;
  }
}
