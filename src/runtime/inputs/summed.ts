import type { Kind, View } from '../../kube/kind.ts';
import { constant, type Input } from './input.ts';

/** A running summary of all objects of a kind. */
export interface Sum<V, Value> {
  /** Applies an arrival, a change or a removal. Returns whether `value` may have changed. */
  update(before: V | undefined, after: V | undefined): boolean;
  readonly value: Value;
}

/** A change concerns every reader, so a burst of them is reported once in this time. */
const QUIET_MS = 500;

const UNNEEDED = constant(undefined);

/** A summary of a whole kind, kept once for all actors. It is undefined for subjects that do not need it. */
export function summed<S extends View, V extends View, Value>(
  kind: Kind<V>,
  options: { create(): Sum<V, Value>; neededBy?(subject: S): boolean },
): Input<S, Value | undefined> {
  return {
    kinds: [kind],
    absent: undefined,
    route(router) {
      const sumUp = (): Sum<V, Value> => {
        const whole = options.create();
        for (const object of router.storeOf(kind).all()) whole.update(undefined, object);
        return whole;
      };
      let sum: Sum<V, Value> | undefined = sumUp();
      const update = router.guarded((before?: V, after?: V) => sum && Boolean(sum.update(before, after)));
      const readers = new Set<() => void>();
      let [quiet, missed] = [undefined as unknown, false];
      const report = (): void => {
        missed = quiet !== undefined;
        if (missed || readers.size === 0) return;
        for (const wake of readers) wake();
        quiet = router.clock.setTimeout(() => {
          quiet = undefined;
          if (missed) report();
        }, QUIET_MS);
      };
      router.listen(kind, (before, after) => {
        const changed = update(before, after);
        // One that threw is not to be trusted, so the next reader starts it anew.
        if (changed === undefined) sum = undefined;
        if (changed !== false) report();
      });
      router.onStop(() => quiet !== undefined && router.clock.clearTimeout(quiet));
      return (subject, notify) => {
        if (options.neededBy?.(subject) === false) return UNNEEDED;
        const wake = (): void => notify(kind.kind);
        readers.add(wake);
        return { read: () => (sum ??= sumUp()).value, release: () => void readers.delete(wake) };
      };
    },
  };
}
