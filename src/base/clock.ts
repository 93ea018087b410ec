/** The runtime's only source of time, so that a simulation can replace it. Also fits XState's `clock` option. */
export interface Clock {
  /** Wall time in epoch milliseconds, for timestamps. It may jump. */
  now(): number;
  /** Milliseconds from an arbitrary origin, for durations. It never goes back. */
  monotonic(): number;
  setTimeout(callback: () => void, ms: number): unknown;
  clearTimeout(handle: unknown): void;
  /** Runs the callback as soon as pending I/O has been served. */
  defer(callback: () => void): void;
}

/** A timer that is set for longer fires at once. */
export const LONGEST_TIMER_MS: number = 2 ** 31 - 1;

/** A uniform number in [0, 1), like `Math.random`. */
export type Random = () => number;

export const systemClock: Clock = {
  now: () => Date.now(),
  monotonic: () => performance.now(),
  setTimeout: (callback, ms) => setTimeout(callback, ms),
  clearTimeout: (handle) => clearTimeout(handle as NodeJS.Timeout),
  defer: (callback) => void setImmediate(callback),
};

/** Resolves after `ms`, or at once when the signal aborts. It never rejects and leaves no timer behind. */
export function sleep(clock: Clock, ms: number, signal?: AbortSignal): Promise<void> {
  if (signal?.aborted) return Promise.resolve();
  return new Promise((resolve) => {
    const wake = (): void => {
      clock.clearTimeout(timer);
      signal?.removeEventListener('abort', wake);
      resolve();
    };
    const timer = clock.setTimeout(wake, ms);
    signal?.addEventListener('abort', wake);
  });
}
