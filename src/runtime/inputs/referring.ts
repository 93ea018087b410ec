import { type Kind, objectKey, type View } from '../../kube/kind.ts';
import { constant, type Input, spansNamespaces } from './input.ts';
import { MultiMap } from '../../base/multi-map.ts';
import { touchReferrers } from './referenced.ts';
import type { Router } from './router.ts';
import type { SelectedInput } from './selected.ts';
import { indexBy } from './indexed.ts';

export interface Referring<Holder, V> {
  /** The name in its own namespace that an object refers to; undefined for none. */
  readonly target: (object: V) => string | undefined;
  /** The name that is referred to. Default: the holder's own. */
  name?(holder: Holder): string | undefined;
}

export interface Referrers<V> {
  /** In no particular order. */
  of(name: string | undefined): V[];
}

/** The objects that refer to one name, by default the subject's: those of its namespace, or all if it has none. */
export function referring<S extends View, V extends View>(kind: Kind<V>, options: Referring<S, V>): Input<S, V[]> {
  return {
    kinds: [kind],
    absent: [],
    route(router) {
      const waiting = new MultiMap<(name: string) => void>();
      const follow = (wide: boolean): MultiMap<V> =>
        indexByTarget(router, kind, options.target, wide, (key, { metadata }) => {
          for (const notify of waiting.get(key)) notify(objectKey(wide ? metadata.namespace : '', metadata.name));
        });
      const indexes = new Map<boolean, MultiMap<V>>();
      return (subject, notify) => {
        const name = options.name ? options.name(subject) : subject.metadata.name;
        if (!name) return constant([]);
        const wide = spansNamespaces(kind, subject);
        const index = indexes.get(wide) ?? follow(wide);
        indexes.set(wide, index);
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
  options: Referring<From, V> & { readonly from: SelectedInput<S, From> },
): Input<S, Referrers<V>> {
  const { from, target } = options;
  return {
    kinds: [kind, from.kind],
    absent: { of: () => [] },
    route(router) {
      const nameOf = (object: From): string => (options.name ? (options.name(object) ?? '') : object.metadata.name);
      const index = indexByTarget(router, kind, target, false, touchReferrers(router, from, kind, nameOf));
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
  target: Referring<never, V>['target'],
  wide: boolean,
  onChange: (key: string, object: V) => void,
): MultiMap<V> {
  const keysOf = (object: V, name = target(object)): string[] =>
    name ? [objectKey(wide ? '' : object.metadata.namespace, name)] : [];
  return indexBy(router, kind, keysOf, (had, has, object) => [...had, ...has].forEach((key) => onChange(key, object)));
}
