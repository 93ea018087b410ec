import type { Clock } from '../base/clock.ts';
import { type Timer, TimerHeap } from './timer-heap.ts';

export interface VirtualClockOptions {
  /** What `now()` starts at, in epoch milliseconds. Default: the start of 2025, UTC. */
  readonly startAt?: number;
  /** How many callbacks may run at one instant before that counts as an endless loop. Default: a million. */
  readonly maxCallbacksPerInstant?: number;
}

/**
 * A clock that moves only when told to. Deferred callbacks run in order and ahead of timers, timers by due time and
 * then in the order set, and every promise continuation that a callback unblocks runs before the next callback.
 * Real I/O and real timers get no turn while it advances.
 */
export class VirtualClock implements Clock {
  readonly #startAt: number;
  readonly #maxCallbacksPerInstant: number;
  readonly #timers = new TimerHeap();
  /** With `#leaving`, which is reversed, a queue whose two ends both take constant time. */
  #arriving: (() => void)[] = [];
  #leaving: (() => void)[] = [];
  #elapsed = 0;

  constructor({ startAt = Date.UTC(2025, 0), maxCallbacksPerInstant = 1_000_000 }: VirtualClockOptions = {}) {
    this.#startAt = startAt;
    this.#maxCallbacksPerInstant = maxCallbacksPerInstant;
  }

  /** Timers that have neither fired nor been cleared. */
  get pendingTimers(): number {
    return this.#timers.size;
  }

  now(): number {
    return this.#startAt + this.#elapsed;
  }

  monotonic(): number {
    return this.#elapsed;
  }

  setTimeout(callback: () => void, ms: number): unknown {
    return this.#timers.add(this.#elapsed + (ms > 0 ? ms : 0), callback);
  }

  clearTimeout(handle: unknown): void {
    if (handle) this.#timers.remove(handle as Timer);
  }

  defer(callback: () => void): void {
    this.#arriving.push(callback);
  }

  /** Runs everything that can run without time passing. */
  flush(): Promise<void> {
    return this.advance(0);
  }

  /** Lets `ms` pass and runs everything that falls due. Rejects with what a callback threw, or on an endless loop. */
  async advance(ms: number): Promise<void> {
    if (!(ms >= 0 && Number.isFinite(ms))) throw new RangeError(`Cannot advance by ${ms} ms: give 0 or more.`);
    const until = this.#elapsed + ms;
    let instant = this.#elapsed;
    let callbacks = 0;
    await Promise.resolve();
    for (;;) {
      // A tick requested from a promise continuation, as here, comes after all other continuations, however deep.
      await new Promise((resolve) => process.nextTick(resolve));
      const callback = this.#takeDeferred() ?? this.#takeTimer(until);
      if (!callback) break;
      callbacks = instant === this.#elapsed ? callbacks + 1 : 1;
      instant = this.#elapsed;
      if (callbacks > this.#maxCallbacksPerInstant) {
        throw new Error(
          `${this.#maxCallbacksPerInstant} callbacks ran at ${instant} ms: something loops without waiting.`,
        );
      }
      callback();
    }
    this.#elapsed = Math.max(this.#elapsed, until);
  }

  #takeDeferred(): (() => void) | undefined {
    if (this.#leaving.length === 0) [this.#leaving, this.#arriving] = [this.#arriving.reverse(), this.#leaving];
    return this.#leaving.pop();
  }

  #takeTimer(until: number): (() => void) | undefined {
    const timer = this.#timers.earliest;
    if (!timer || timer.dueAt > until) return undefined;
    this.#timers.remove(timer);
    this.#elapsed = Math.max(this.#elapsed, timer.dueAt);
    return timer.callback;
  }
}
