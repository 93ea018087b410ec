import { MultiMap } from '../../base/multi-map.ts';
import type { Kind, View } from '../../kube/kind.ts';
import { Askers } from './askers.ts';
import type { Input } from './input.ts';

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
      const [objects, askers, safeKeysOf] = [new MultiMap<V>(), new Askers(), router.guarded(keysOf)];
      const file = (object: V | undefined, how: 'add' | 'delete'): readonly string[] => {
        const keys = (object && safeKeysOf(object)) ?? [];
        for (const key of keys) objects[how](key, object as V);
        return keys;
      };
      for (const object of router.storeOf(kind).all()) file(object, 'add');
      router.listen(kind, (before, after) => {
        const [had, has] = [file(before, 'delete'), file(after, 'add')];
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
