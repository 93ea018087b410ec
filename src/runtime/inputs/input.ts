import type { Kind, View } from '../../kube/kind.ts';
import type { Router } from './router.ts';

/** Something that an actor reads besides its subject. Declaring it is enough to be told when it changes. */
export interface Input<S extends View = View, Value = unknown> {
  /** The type's actors start once the caches of these kinds are complete. */
  readonly kinds: readonly Kind[];
  /** The value while there is no subject. */
  readonly absent: Value;
  /** Called once for each runtime, to build the reverse mapping that all actors share. */
  route(router: Router): Route<S, Value>;
}

/** Binds one version of a subject. `notify` takes the key of what changed, and may be called at any time. */
export type Route<S extends View, Value> = (subject: S, notify: (key: string) => void) => Binding<Value>;

export interface Binding<Value> {
  read(): Value;
  /** Whether one of its objects was written after this resourceVersion. It only decides who goes first at start-up. */
  changedAfter?(version: string): boolean;
  /** Called before each plan. `inputValue` reads the type's other inputs. */
  readonly prepare?: (actor: { readonly mayWrite: boolean; inputValue(input: object): unknown }) => void;
  release(): void;
}

/** A binding that never changes. */
export function constant<Value>(value: Value): Binding<Value> {
  return { read: () => value, release: nothing };
}

function nothing(): void {}

export type Inputs<S extends View = never> = Readonly<Record<string, Input<S>>>;

/** Whether the holder, being cluster-scoped, sees the kind in all namespaces, and so knows it by `namespace/name`. */
export function spansNamespaces(kind: Kind, { metadata }: View): boolean {
  return kind.namespaced && metadata.namespace === '';
}

/** Which object of the kind its holder means by a name. A namespaced holder never sees into another namespace. */
export function locateName(kind: Kind, holder: View, name: string): [namespace: string, name: string] {
  const slash = spansNamespaces(kind, holder) ? name.indexOf('/') : -1;
  if (slash >= 0) return [name.slice(0, slash), name.slice(slash + 1)];
  return [kind.namespaced ? holder.metadata.namespace : '', name];
}
