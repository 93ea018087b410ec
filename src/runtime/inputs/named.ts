import { type Kind, objectKey, type View } from '../../kube/kind.ts';
import { TerminalError } from '../terminal-error.ts';
import { Askers } from './askers.ts';
import { constant, type Input, locateName, type Route, spansNamespaces } from './input.ts';
import type { Lookup } from './referenced.ts';
import type { Router } from './router.ts';

/** Any object of the subject's namespace, by name. Asking for one is what makes its next change wake the actor. */
export function lookedUp<V extends View>(kind: Kind<V>, router: Router): Route<View, Lookup<V>> {
  return router.shared(kind, () => {
    const [store, askers] = [router.storeOf(kind), new Askers()];
    if (store.kind !== kind) {
      throw new TypeError(`cannot look up a ${kind.kind}, as only children are cached: declare an input of that kind`);
    }
    router.listen(kind, (before, after) => {
      const { namespace = '', name = '' } = (after ?? before)?.metadata ?? {};
      askers.tell(objectKey(namespace, name));
    });
    return (subject, notify) => {
      const asker = askers.join(notify);
      const get = (name: string): V | undefined => {
        const place = locateName(kind, subject, name);
        asker.ask(objectKey(...place));
        return store.get(...place);
      };
      return { read: () => ({ get }), release: () => asker.release() };
    };
  });
}

/** One object in the subject's namespace, or a cluster-scoped one. By default it has the subject's name. */
export function named<S extends View, V extends View>(
  kind: Kind<V>,
  nameOf: (subject: S) => string | undefined = ({ metadata }) => metadata.name,
): Input<S, V | undefined> {
  return {
    kinds: [kind],
    absent: undefined,
    route: (router) => (subject, notify) => {
      const name = nameOf(subject);
      if (!name) return constant(undefined);
      if (spansNamespaces(kind, subject) && !name.includes('/')) {
        const message = `a cluster-scoped subject names a ${kind.kind} as namespace/name, not as "${name}"`;
        throw new TerminalError('InvalidName', message);
      }
      const objects = lookedUp(kind, router)(subject, () => notify(name));
      const read = (): V | undefined => objects.read().get(name);
      return { ...objects, read, prepare: read };
    },
  };
}
