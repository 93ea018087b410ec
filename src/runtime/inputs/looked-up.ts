import { type Kind, objectKey, type View } from '../../kube/kind.ts';
import { Askers } from './askers.ts';
import { locateName, type Route } from './input.ts';
import type { Lookup } from './referenced.ts';
import type { Router } from './router.ts';

/** Any object of the subject's namespace, by name. Asking for one is what makes its next change wake the actor. */
export function lookedUp(kind: Kind, router: Router): Route<View, Lookup<View>> {
  const [store, askers] = [router.storeOf(kind), new Askers()];
  router.listen(kind, (before, after) => {
    const { namespace = '', name = '' } = (after ?? before)?.metadata ?? {};
    askers.tell(objectKey(namespace, name));
  });
  return (subject, notify) => {
    const asker = askers.join(notify);
    const get = (name: string): View | undefined => {
      const place = locateName(kind, subject, name);
      asker.ask(objectKey(...place));
      return store.get(...place);
    };
    return { read: () => ({ get }), release: () => asker.release() };
  };
}
