import { MultiMap } from '../../base/multi-map.ts';
import type { Kind, View } from '../../kube/kind.ts';
import type { Router } from './router.ts';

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
