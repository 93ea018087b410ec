import { type Kind, objectKey, type View } from '../../kube/kind.ts';
import { constant, type Input, locateName } from './input.ts';
import type { MultiMap } from '../../base/multi-map.ts';
import type { Router } from './router.ts';
import type { SelectedInput } from './selected.ts';
import { indexBy } from './indexed.ts';

export interface Lookup<V> {
  get(name: string): V | undefined;
}

export interface Reference<S extends View, From extends View, V extends View> {
  /** Another input of the same type, whose objects hold the references. */
  readonly from: SelectedInput<S, From>;
  /** The name that an object refers to, if any. */
  name(object: From): string | undefined;
  /** The part of the referent that matters, compared with `===`. By default all of it does. */
  reads?(referent: V): unknown;
}

/**
 * The objects that a selection refers to, such as its Pods' Nodes. When one arrives, changes or goes, the objects that
 * refer to it are reported as changed in `from`, so the cost is that of the referrers and not of the subjects.
 */
export function referenced<S extends View, From extends View, V extends View>(
  kind: Kind<V>,
  reference: Reference<S, From, V>,
): Input<S, Lookup<V>> {
  const { from } = reference;
  return {
    kinds: [kind, from.kind],
    absent: { get: () => undefined },
    route(router) {
      const touch = touchReferrers(router, from, kind, (object) => reference.name(object) ?? '');
      const readsAlike = router.guarded((a: V, b: V) => reference.reads && reference.reads(a) === reference.reads(b));
      router.listen(kind, (before, after) => {
        if (before && after && readsAlike(before, after)) return;
        const { namespace = '', name = '' } = (after ?? before)?.metadata ?? {};
        touch(objectKey(namespace, name));
      });
      const store = router.storeOf(kind);
      // The subject makes no difference to a cluster-scoped kind.
      const global = constant({ get: (name: string) => store.get('', name) });
      return (subject) =>
        kind.namespaced ? constant({ get: (name) => store.get(...locateName(kind, subject, name)) }) : global;
    },
  };
}

/** Returns the way to report as changed the objects of `from` that refer to one `namespace/name` of the kind. */
export function touchReferrers<S extends View, From extends View>(
  router: Router,
  from: SelectedInput<S, From>,
  kind: Kind,
  nameOf: (object: From) => string,
): (key: string) => void {
  const keysOf = (object: From): string[] => [objectKey(...locateName(kind, object, nameOf(object)))];
  // Built on first use, which keeps a pass over every Pod out of the start.
  let referrers: MultiMap<From> | undefined;
  return (key) => {
    for (const object of (referrers ??= indexBy(router, from.kind, keysOf)).get(key)) from.touch(router, object);
  };
}
