import type { Clock } from './clock.ts';

/** Work that yields wherever it may be put aside. Small work never yields. */
export type Steps<T> = Generator<void, T, void>;

/** So many Pods or endpoints take some tens of milliseconds. Counting them, not time, keeps a simulation repeatable. */
export const STRIDE = 5000;

/** Counts items of work, and says when it is time to yield. */
export function strides(): (items?: number) => boolean {
  let left = STRIDE;
  return (items = 1) => (left -= items) < 0 && Boolean((left = STRIDE));
}

export function* stepsOf<T extends object>(work: T | Steps<T>): Steps<T> {
  return 'next' in work ? yield* work : work;
}

export function finish<T>(steps: Steps<T>): T {
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}

/** Lets the event loop turn at each yield. `onResume` follows each turn, and may throw to end the work. */
export function gradually<T>(steps: Steps<T>, clock: Pick<Clock, 'defer'>, onResume: () => void): T | Promise<T> {
  const first = steps.next();
  if (first.done) return first.value;
  return (async () => {
    for (;;) {
      await new Promise<void>((resolve) => clock.defer(resolve));
      onResume();
      const step = steps.next();
      if (step.done) return step.value;
    }
  })();
}
