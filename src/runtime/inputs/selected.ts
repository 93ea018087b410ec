import { type Kind, type Labels, objectKey, type View } from '../../kube/kind.ts';
import { isAtLeast } from '../../kube/resource-version.ts';
import type { Store } from '../../kube/store.ts';
import { checkSelector, matchesLabelSelector, parseLabelSelector } from '../../base/label-selector.ts';
import { TerminalError } from '../terminal-error.ts';
import { hasLabels } from '../../base/labels.ts';
import { type Binding, constant, type Input } from './input.ts';
import type { Router } from './router.ts';
import { EVERY_NAMESPACE, type Selector, type Subscriber, type Subscription } from './selector-index.ts';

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
      const namespace = kind.namespaced ? subject.metadata.namespace || EVERY_NAMESPACE : '';
      return new SelectionBinding(router, input, namespace, compiled(given), notify);
    },
  };
  return input;
}

/** One actor's selection. It is a class as there is one for every actor, and closures would take twice the room. */
class SelectionBinding<V extends View> implements Binding<Selection<V>>, Subscriber<V> {
  readonly namespace: string;
  readonly selector: Selector;
  readonly origin: object;
  readonly #store: Store<V>;
  readonly #notify: (key: string) => void;
  readonly #subscription: Subscription<V>;
  readonly #selection: Selection<V> = { get: this.#get.bind(this), all: this.#all.bind(this) };

  constructor(
    router: Router,
    input: { readonly kind: Kind<V> },
    namespace: string,
    selector: Selector,
    notify: (key: string) => void,
  ) {
    this.namespace = namespace;
    this.selector = selector;
    this.origin = input;
    this.#store = router.storeOf(input.kind);
    this.#notify = notify;
    this.#subscription = router.selectorsOf(input.kind).subscribe(this);
  }

  notify({ metadata: { namespace, name } }: V): void {
    this.#notify(this.namespace === EVERY_NAMESPACE ? objectKey(namespace, name) : name);
  }

  read(): Selection<V> {
    return this.#selection;
  }

  changedAfter(version: string): boolean {
    return this.#all().some(({ metadata }) => !isAtLeast(version, metadata.resourceVersion));
  }

  release(): void {
    this.#subscription.cancel();
  }

  #get(key: string): V | undefined {
    const [store, slash] = [this.#store, this.namespace === EVERY_NAMESPACE ? key.indexOf('/') : -1];
    const object = slash < 0 ? store.get(this.namespace, key) : store.get(key.slice(0, slash), key.slice(slash + 1));
    return object && this.selector.matches(object.metadata.labels) ? object : undefined;
  }

  #all(): V[] {
    return this.#subscription.matching();
  }
}

class Equalities implements Selector {
  readonly #labels: Labels;

  constructor(labels: Labels) {
    this.#labels = labels;
  }

  get choices(): Selector['choices'] {
    return Object.entries(this.#labels).map(([key, value]) => [key, [value]]);
  }

  matches(labels: Labels): boolean {
    return hasLabels(labels, this.#labels);
  }
}

/** Text is in `kubectl`'s grammar, and a mistake in it is a TerminalError that gives its column. */
function compiled(given: Labels | string): Selector {
  if (typeof given !== 'string') return new Equalities(given);
  const mistake = checkSelector(given);
  if (mistake) throw new TerminalError('InvalidSelector', mistake);
  const requirements = parseLabelSelector(given);
  const choices = requirements.flatMap(({ key, operator, values }) =>
    operator === 'In' ? [[key, values] as const] : [],
  );
  return { choices, matches: (labels) => matchesLabelSelector(requirements, labels) };
}
