import type { Kind, View } from '../../kube/kind.ts';
import { Askers } from './askers.ts';
import type { Input } from './input.ts';
import { indexBy } from './index-by.ts';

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
