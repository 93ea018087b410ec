import { type Kind, objectKey, type View } from '../../kube/kind.ts';
import { TerminalError } from '../terminal-error.ts';
import { constant, type Input, locateName, spansNamespaces } from './input.ts';
import { MultiMap } from '../../base/multi-map.ts';

/** One object in the subject's namespace, or a cluster-scoped one. By default it has the subject's name. */
export function named<S extends View, V extends View>(
  kind: Kind<V>,
  nameOf: (subject: S) => string | undefined = ({ metadata }) => metadata.name,
): Input<S, V | undefined> {
  return {
    kinds: [kind],
    absent: undefined,
    route(router) {
      const store = router.storeOf(kind);
      const waiting = new MultiMap<() => void>();
      router.listen(kind, (before, after) => {
        const { namespace = '', name = '' } = (after ?? before)?.metadata ?? {};
        for (const wake of waiting.get(objectKey(namespace, name))) wake();
      });
      return (subject, notify) => {
        const given = nameOf(subject);
        if (!given) return constant(undefined);
        if (spansNamespaces(kind, subject) && !given.includes('/')) {
          throw new TerminalError(
            'InvalidName',
            `a cluster-scoped subject names a ${kind.kind} as namespace/name, not as "${given}"`,
          );
        }
        const [namespace, name] = locateName(kind, subject, given);
        const key = objectKey(namespace, name);
        const wake = (): void => notify(given);
        waiting.add(key, wake);
        return { read: () => store.get(namespace, name), release: () => waiting.delete(key, wake) };
      };
    },
  };
}
