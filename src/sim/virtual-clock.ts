import { createClock } from '@sinonjs/fake-timers';
import { type Clock, LONGEST_TIMER_MS } from '../base/clock.ts';

export interface VirtualClockOptions {
  /** What `now()` starts at, in epoch milliseconds. Default: the start of 2025, UTC. */
  readonly startAt?: number;
  /** How many callbacks may run at one instant before that counts as an endless loop. Default: a million. */
  readonly maxCallbacksPerInstant?: number;
}

/**
 * A clock that moves only when told to. Deferred callbacks run in order and ahead of timers, timers by due time and
 * then in the order set, and every promise continuation that a callback unblocks runs before the next callback.
 * Real I/O and real timers get no turn unless it pauses. Times are rounded up to whole milliseconds.
 */
export class VirtualClock implements Clock {
  readonly #startAt: number;
  readonly #maxCallbacksPerInstant: number;
  readonly #timers = createClock();
  /** With `#leaving`, which is reversed, a queue whose two ends both take constant time. */
  #arriving: (() => void)[] = [];
  #leaving: (() => void)[] = [];
  /** A timer only hands its callback over: one that ran inside fake-timers could not set a timer of 0 ms. */
  #due: (() => void) | undefined;

  constructor({ startAt = Date.UTC(2025, 0), maxCallbacksPerInstant = 1_000_000 }: VirtualClockOptions = {}) {
    this.#startAt = startAt;
    this.#maxCallbacksPerInstant = maxCallbacksPerInstant;
  }

  /** Timers that have neither fired nor been cleared. */
  get pendingTimers(): number {
    return this.#timers.countTimers();
  }

  now(): number {
    return this.#startAt + this.#timers.now;
  }

  monotonic(): number {
    return this.#timers.now;
  }

  setTimeout(callback: () => void, ms: number): unknown {
    return this.#timers.setTimeout(() => (this.#due = callback), Math.ceil(ms));
  }

  clearTimeout(handle: unknown): void {
    this.#timers.clearTimeout(handle as never);
  }

  defer(callback: () => void): void {
    this.#arriving.push(callback);
  }

  /** Runs everything that can run without time passing. */
  flush(): Promise<void> {
    return this.advance(0);
  }

  /**
   * Lets `ms` pass and runs everything that falls due. Rejects with what a callback threw, or on an endless loop.
   * Time stands still for as long as `pause` gives promises.
   */
  async advance(ms: number, pause?: () => Promise<unknown> | undefined): Promise<void> {
    if (!(ms >= 0 && Number.isFinite(ms))) throw new RangeError(`Cannot advance by ${ms} ms: give 0 or more.`);
    const until = this.#timers.now + Math.ceil(ms);
    let instant = this.#timers.now;
    let callbacks = 0;
    await Promise.resolve();
    for (;;) {
      // A tick requested from a promise continuation, as here, comes after all other continuations, however deep.
      await new Promise((resolve) => process.nextTick(resolve));
      const deferred = this.#takeDeferred();
      const paused = deferred ? undefined : pause?.();
      if (paused) {
        await paused;
        continue;
      }
      const callback = deferred ?? this.#takeTimer(until);
      if (!callback) break;
      callbacks = instant === this.#timers.now ? callbacks + 1 : 1;
      instant = this.#timers.now;
      if (callbacks > this.#maxCallbacksPerInstant) {
        throw new Error(
          `${this.#maxCallbacksPerInstant} callbacks ran at ${instant} ms: something loops without waiting.`,
        );
      }
      callback();
    }
  }

  #takeDeferred(): (() => void) | undefined {
    if (this.#leaving.length === 0) [this.#leaving, this.#arriving] = [this.#arriving.reverse(), this.#leaving];
    return this.#leaving.pop();
  }

  /** Moves to the next timer, or else to `until`. */
  #takeTimer(until: number): (() => void) | undefined {
    this.#due = undefined;
    do {
      const limit = this.#timers.setTimeout(() => {}, Math.min(until - this.#timers.now, LONGEST_TIMER_MS));
      this.#timers.next();
      this.#timers.clearTimeout(limit);
    } while (!this.#due && this.#timers.now < until);
    return this.#due;
  }
}
