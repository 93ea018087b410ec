import type { View } from '../../kube/kind.ts';
import type { Input, Inputs } from './input.ts';

type Values<I extends Inputs> = { readonly [K in keyof I]: I[K]['absent'] };

/** One input that is made from several, and changes with any of them. */
export function derived<S extends View, I extends Inputs<S>, Value>(
  parts: I,
  make: (values: Values<I>, subject: S | undefined) => Value,
): Input<S, Value> {
  const [names, inputs] = [Object.keys(parts), Object.values(parts)];
  const from = (values: unknown[], subject?: S): Value =>
    make(Object.fromEntries(names.map((name, at) => [name, values[at]])) as Values<I>, subject);
  return {
    kinds: inputs.flatMap(({ kinds }) => kinds),
    absent: from(inputs.map(({ absent }) => absent)),
    route: (router) => (subject, notify) => {
      const bindings = inputs.map((input) => router.shared(input, () => input.route(router))(subject, notify));
      const values = (): unknown[] => bindings.map((binding) => binding.read());
      return {
        read: () => from(values(), subject),
        prepare: (actor) => bindings.forEach((binding) => binding.prepare?.(actor)),
        release: () => bindings.forEach((binding) => binding.release()),
      };
    },
  };
}
