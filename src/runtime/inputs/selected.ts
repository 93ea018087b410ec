import { type Kind, type Labels, objectKey, type View } from '../../kube/kind.ts';
import { isAtLeast } from '../../kube/resource-version.ts';
import { checkSelector, matchesLabelSelector, parseLabelSelector } from '../../base/label-selector.ts';
import { TerminalError } from '../terminal-error.ts';
import { hasLabels } from '../../base/labels.ts';
import { constant, type Input } from './input.ts';
import type { Router } from './router.ts';
import { EVERY_NAMESPACE, type Selector } from './selector-index.ts';

/** The objects that a selector matches now. */
export interface Selection<V> {
  /** Undefined unless the object exists and matches. */
  get(key: string): V | undefined;
  /** In no particular order. */
  all(): V[];
}

export interface SelectedInput<S extends View, V extends View> extends Input<S, Selection<V>> {
  readonly kind: Kind<V>;
  /** For the runtime: reports the object as changed to the actors that select it. */
  touch(router: Router, object: V): void;
}

/**
 * The objects that match a selector taken from the subject; none where that is undefined. They are those of the
 * subject's namespace, keyed by name. A cluster-scoped subject selects from all namespaces, keyed by `namespace/name`.
 */
export function selected<S extends View, V extends View>(
  kind: Kind<V>,
  selectorOf: (subject: S) => Labels | string | undefined,
): SelectedInput<S, V> {
  const absent: Selection<V> = { get: () => undefined, all: () => [] };
  const input: SelectedInput<S, V> = {
    kind,
    kinds: [kind],
    absent,
    touch: (router, object) => router.selectorsOf(kind).touch(object, input),
    route: (router) => (subject, notify) => {
      const given = selectorOf(subject);
      if (given === undefined || given === null) return constant(absent);
      const selector = compiled(given);
      const namespace = kind.namespaced ? subject.metadata.namespace || EVERY_NAMESPACE : '';
      const wide = namespace === EVERY_NAMESPACE;
      const store = router.storeOf(kind);
      const subscription = router.selectorsOf(kind).subscribe({
        namespace,
        selector,
        origin: input,
        notify: ({ metadata }) => notify(wide ? objectKey(metadata.namespace, metadata.name) : metadata.name),
      });
      const selection: Selection<V> = {
        get(key) {
          const slash = wide ? key.indexOf('/') : -1;
          const object = slash < 0 ? store.get(namespace, key) : store.get(key.slice(0, slash), key.slice(slash + 1));
          return object && selector.matches(object.metadata.labels) ? object : undefined;
        },
        all: () => subscription.matching(),
      };
      return {
        read: () => selection,
        changedAfter: (version) =>
          selection.all().some(({ metadata }) => !isAtLeast(version, metadata.resourceVersion)),
        release: () => subscription.cancel(),
      };
    },
  };
  return input;
}

/** Text is in `kubectl`'s grammar, and a mistake in it is a TerminalError that gives its column. */
function compiled(given: Labels | string): Selector {
  if (typeof given !== 'string') {
    const choices = Object.entries(given).map(([key, value]) => [key, [value]] as const);
    return { choices, matches: (labels) => hasLabels(labels, given) };
  }
  const mistake = checkSelector(given);
  if (mistake) throw new TerminalError('InvalidSelector', mistake);
  const requirements = parseLabelSelector(given);
  const choices = requirements.flatMap(({ key, operator, values }) =>
    operator === 'In' ? [[key, values] as const] : [],
  );
  return { choices, matches: (labels) => matchesLabelSelector(requirements, labels) };
}
