import { type Kind, objectKey, type View } from '../../kube/kind.ts';
import type { Input } from './input.ts';
import { locateName } from './locate-name.ts';
import { MultiMap } from '../../base/multi-map.ts';
import type { Lookup } from './referenced.ts';

/** Any object of the subject's namespace, by name. Asking for one is what makes its next change wake the actor. */
export function lookedUp<S extends View, V extends View>(kind: Kind<V>): Input<S, Lookup<V>> {
  return {
    kinds: [kind],
    absent: { get: () => undefined },
    route(router) {
      const store = router.storeOf(kind);
      const waiting = new MultiMap<(key: string) => void>();
      router.listen(kind, (before, after) => {
        if (waiting.size === 0) return;
        const { namespace = '', name = '' } = (after ?? before)?.metadata ?? {};
        const key = objectKey(namespace, name);
        for (const wake of waiting.get(key)) wake(key);
      });
      return (subject, notify) => {
        /** The names as given, by key. */
        const asked = new Map<string, string>();
        let released = false;
        const wake = (key: string): void => {
          notify(asked.get(key) ?? '');
          asked.delete(key);
          waiting.delete(key, wake);
        };
        const lookup: Lookup<V> = {
          get(given) {
            const place = locateName(kind, subject, given);
            if (!released) {
              asked.set(objectKey(...place), given);
              waiting.add(objectKey(...place), wake);
            }
            return store.get(...place);
          },
        };
        const release = (): void => {
          released = true;
          for (const key of asked.keys()) waiting.delete(key, wake);
        };
        return { read: () => lookup, release };
      };
    },
  };
}
