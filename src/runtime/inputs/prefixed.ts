import { type Kind, objectKey, type View } from '../../kube/kind.ts';
import { locateName, spansNamespaces } from './input.ts';
import { RadixTree } from '../../base/radix-tree.ts';
import type { Router } from './router.ts';
import type { SelectedInput } from './selected.ts';

export interface NameSelector {
  /** `""` matches every name. */
  readonly prefixes?: readonly string[];
  readonly names?: readonly string[];
}

type Notify = (object: View) => void;

/** No name has this character, so a key that ends in it is a prefix of one name's key only. */
const END = '/';

const keyOf = ({ metadata: { namespace, name } }: View): string => `${namespace}/${name}${END}`;

/**
 * The objects of the subject's namespace that have one of the names, or a name with one of the prefixes. A
 * cluster-scoped subject matches `namespace/name`.
 */
export function prefixed<S extends View, V extends View>(
  kind: Kind<V>,
  selectorOf: (subject: S) => NameSelector | undefined,
): SelectedInput<S, V> {
  const readersIn = new WeakMap<Router, RadixTree<Notify>>();
  const touch = (router: Router, object: V): void => {
    for (const notify of readersIn.get(router)?.along(keyOf(object)) ?? []) notify(object);
  };
  return {
    kind,
    kinds: [kind],
    absent: { get: () => undefined, all: () => [] },
    touch,
    route(router) {
      const store = router.storeOf(kind);
      const [readers, objects] = [new RadixTree<Notify>(), new RadixTree<V>()];
      readersIn.set(router, readers);
      for (const object of store.all()) objects.add(keyOf(object), object);
      router.listen(kind, (before, after) => {
        if (after) objects.add(keyOf(after), after);
        if (before) objects.delete(keyOf(before), before);
        const object = after ?? before;
        if (object) touch(router, object);
      });
      return (subject, notify) => {
        const { prefixes = [], names = [] } = selectorOf(subject) ?? {};
        const wide = spansNamespaces(kind, subject);
        const home = wide ? '' : `${kind.namespaced ? subject.metadata.namespace : ''}/`;
        const starts = prefixes.filter((prefix) => prefix.split(END).length <= (wide ? 2 : 1));
        const whole = names.filter((name) => !wide || name.includes('/')).map((name) => name + END);
        const keys = [...starts, ...whole].map((start) => home + start);
        const reader: Notify = ({ metadata }) => notify(objectKey(wide ? metadata.namespace : '', metadata.name));
        const exact = new Set(names);
        for (const key of keys) readers.add(key, reader);
        const selection = {
          get: (name: string) =>
            exact.has(name) || prefixes.some((prefix) => name.startsWith(prefix))
              ? store.get(...locateName(kind, subject, name))
              : undefined,
          all: () => [...new Set(keys.flatMap((key) => [...objects.under(key)]))],
        };
        return { read: () => selection, release: () => keys.forEach((key) => readers.delete(key, reader)) };
      };
    },
  };
}
