import { MultiMap } from '../../base/multi-map.ts';
import type { Kind, View } from '../../kube/kind.ts';
import { Askers } from './askers.ts';
import type { Input } from './input.ts';
import type { Router } from './router.ts';

export interface Index<V> {
  /** The actor is woken when an object next gains or loses this key. */
  get(key: string): readonly V[];
}

/** The objects of all namespaces, by keys that each gives, such as its addresses. */
export function indexed<S extends View, V extends View>(
  kind: Kind<V>,
  keysOf: (object: V) => readonly string[],
): Input<S, Index<V>> {
  return {
    kinds: [kind],
    absent: { get: () => [] },
    route(router) {
      const askers = new Askers();
      const objects = indexBy(router, kind, keysOf, (had, has) => {
        for (const key of [...had, ...has]) if (had.includes(key) !== has.includes(key)) askers.tell(key);
      });
      return (_, notify) => {
        const asker = askers.join(notify);
        const get = (key: string): V[] => (asker.ask(key), [...objects.get(key)]);
        return { read: () => ({ get }), release: () => asker.release() };
      };
    },
  };
}

/** Keeps a kind's objects by the keys that each gives. `onChange` hears of each change, with the keys before and after. */
export function indexBy<V extends View>(
  router: Router,
  kind: Kind<V>,
  keysOf: (object: V) => readonly string[],
  onChange?: (had: readonly string[], has: readonly string[], object: V) => void,
): MultiMap<V> {
  const [index, safeKeysOf] = [new MultiMap<V>(), router.guarded(keysOf)];
  const file = (object: V | undefined, how: 'add' | 'delete'): readonly string[] => {
    const keys = (object && safeKeysOf(object)) ?? [];
    for (const key of keys) index[how](key, object as V);
    return keys;
  };
  for (const object of router.storeOf(kind).all()) file(object, 'add');
  router.listen(kind, (before, after) => {
    const [had, has] = [file(before, 'delete'), file(after, 'add')];
    onChange?.(had, has, (after ?? before) as V);
  });
  return index;
}
