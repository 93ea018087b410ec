import type { Kind, View } from '../../kube/kind.ts';
import { RadixTree } from './radix-tree.ts';
import type { Router } from './router.ts';
import type { SelectedInput } from './selected.ts';

export interface NameSelector {
  /** `""` matches every name. */
  readonly prefixes?: readonly string[];
  readonly names?: readonly string[];
}

type Notify = (name: string) => void;

/** No name has this character, so a key that ends in it is a prefix of one name's key only. */
const END = '/';

const keyOf = ({ metadata: { namespace, name } }: View): string => `${namespace}/${name}${END}`;

/** The objects of the subject's namespace that have one of the names, or a name with one of the prefixes. */
export function prefixed<S extends View, V extends View>(
  kind: Kind<V>,
  selectorOf: (subject: S) => NameSelector | undefined,
): SelectedInput<S, V> {
  const readersIn = new WeakMap<Router, RadixTree<Notify>>();
  const touch = (router: Router, object: V): void => {
    for (const notify of readersIn.get(router)?.along(keyOf(object)) ?? []) notify(object.metadata.name);
  };
  return {
    kind,
    kinds: [kind],
    absent: { get: () => undefined, all: () => [] },
    touch,
    route(router) {
      const store = router.storeOf(kind);
      const [readers, objects] = [new RadixTree<Notify>(), new RadixTree<string>()];
      readersIn.set(router, readers);
      for (const object of store.all()) objects.add(keyOf(object), object.metadata.name);
      router.listen(kind, (before, after) => {
        if (after && !before) objects.add(keyOf(after), after.metadata.name);
        if (before && !after) objects.delete(keyOf(before), before.metadata.name);
        const object = after ?? before;
        if (object) touch(router, object);
      });
      return (subject, notify) => {
        const namespace = kind.namespaced ? subject.metadata.namespace : '';
        const { prefixes = [], names = [] } = selectorOf(subject) ?? {};
        const starts = [...prefixes.filter((prefix) => !prefix.includes(END)), ...names.map((name) => name + END)];
        const keys = starts.map((start) => `${namespace}/${start}`);
        const exact = new Set(names);
        for (const key of keys) readers.add(key, notify);
        const selection = {
          get: (name: string) =>
            exact.has(name) || prefixes.some((prefix) => name.startsWith(prefix))
              ? store.get(namespace, name)
              : undefined,
          all: () =>
            [...new Set(keys.flatMap((key) => [...objects.under(key)]))].flatMap(
              (name) => store.get(namespace, name) ?? [],
            ),
        };
        return { read: () => selection, release: () => keys.forEach((key) => readers.delete(key, notify)) };
      };
    },
  };
}
