import { type Kind, objectKey, type View } from '../../kube/kind.ts';
import { constant, type Input } from './input.ts';
import { MultiMap } from './multi-map.ts';
import { touchReferrers } from './referenced.ts';
import type { Router } from './router.ts';
import type { SelectedInput } from './selected.ts';

/** The name in its own namespace that an object refers to; undefined for none. */
export type Target<V> = (object: V) => string | undefined;

export interface Referrers<V> {
  /** In no particular order. */
  of(name: string | undefined): V[];
}

/** The objects of the subject's namespace that refer to one name: by default the subject's. */
export function referring<S extends View, V extends View>(
  kind: Kind<V>,
  options: { readonly target: Target<V>; name?(subject: S): string | undefined },
): Input<S, V[]> {
  return {
    kinds: [kind],
    absent: [],
    route(router) {
      const waiting = new MultiMap<(name: string) => void>();
      const index = indexByTarget(router, kind, options.target, (key, { metadata }) => {
        for (const notify of waiting.get(key)) notify(metadata.name);
      });
      return (subject, notify) => {
        const name = options.name ? options.name(subject) : subject.metadata.name;
        if (!name) return constant([]);
        const key = objectKey(kind.namespaced ? subject.metadata.namespace : '', name);
        waiting.add(key, notify);
        return { read: () => [...index.get(key)], release: () => waiting.delete(key, notify) };
      };
    },
  };
}

/** `referring` for each object of a selection. A change is reported as one of that object in `from`. */
export function referringToEach<S extends View, From extends View, V extends View>(
  kind: Kind<V>,
  options: {
    readonly from: SelectedInput<S, From>;
    readonly target: Target<V>;
    name?(object: From): string | undefined;
  },
): Input<S, Referrers<V>> {
  const { from, target } = options;
  return {
    kinds: [kind, from.kind],
    absent: { of: () => [] },
    route(router) {
      const nameOf = (object: From): string => (options.name ? (options.name(object) ?? '') : object.metadata.name);
      const index = indexByTarget(router, kind, target, touchReferrers(router, from, kind, nameOf));
      return ({ metadata }) =>
        constant({
          of: (name) => (name ? [...index.get(objectKey(kind.namespaced ? metadata.namespace : '', name))] : []),
        });
    },
  };
}

function indexByTarget<V extends View>(
  router: Router,
  kind: Kind<V>,
  target: Target<V>,
  onChange: (key: string, object: V) => void,
): MultiMap<V> {
  const index = new MultiMap<V>();
  const file = (object: V | undefined, how: 'add' | 'delete'): void => {
    const name = object && target(object);
    if (!name) return;
    const key = objectKey(object.metadata.namespace, name);
    index[how](key, object);
    onChange(key, object);
  };
  for (const object of router.storeOf(kind).all()) file(object, 'add');
  router.listen(kind, (before, after) => {
    file(before, 'delete');
    file(after, 'add');
  });
  return index;
}
