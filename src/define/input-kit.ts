import type { Kind, Labels, View } from '../kube/kind.ts';
import { derived } from '../runtime/inputs/derived.ts';
import { type Index, indexed } from '../runtime/inputs/indexed.ts';
import { type Sum, summed } from '../runtime/inputs/summed.ts';
import { type ExternalOptions, external } from '../runtime/inputs/external.ts';
import type { Input, Inputs } from '../runtime/inputs/input.ts';
import { named } from '../runtime/inputs/named.ts';
import { type NameSelector, prefixed } from '../runtime/inputs/prefixed.ts';
import { type Lookup, type Reference, referenced } from '../runtime/inputs/referenced.ts';
import { type Referrers, referring, referringToEach, type Referring } from '../runtime/inputs/referring.ts';
import { type SelectedInput, selected } from '../runtime/inputs/selected.ts';

/**
 * The ways to declare an input of an actor whose subject is an `S`. Each is indexed, so a change wakes only its readers.
 * A cluster-scoped subject sees all namespaces, and knows a namespaced object as `namespace/name`.
 */
export interface InputKit<S extends View> {
  /**
   * The objects in the subject's namespace that have these labels, or match this selector in `kubectl`'s grammar.
   * Undefined selects none.
   */
  readonly selected: <V extends View>(
    kind: Kind<V>,
    selectorOf: (subject: S) => Labels | string | undefined,
  ) => SelectedInput<S, V>;
  /** One object in the subject's namespace, or a cluster-scoped one. By default it has the subject's name. */
  readonly named: <V extends View>(
    kind: Kind<V>,
    nameOf?: (subject: S) => string | undefined,
  ) => Input<S, V | undefined>;
  /** The objects that a selection refers to, such as its Pods' Nodes. Their changes count as changes of the referrers. */
  readonly referenced: <From extends View, V extends View>(
    kind: Kind<V>,
    reference: Reference<S, From, V>,
  ) => Input<S, Lookup<V>>;
  /** The objects in the subject's namespace with one of these names, or a name that starts with one of these prefixes. */
  readonly prefixed: <V extends View>(
    kind: Kind<V>,
    selectorOf: (subject: S) => NameSelector | undefined,
  ) => SelectedInput<S, V>;
  /** The objects in the subject's namespace whose `target` is the subject's name, or else `name`. */
  readonly referring: <V extends View>(kind: Kind<V>, options: Referring<S, V>) => Input<S, V[]>;
  /** `referring` for each object of a selection. Their changes count as changes of that object. */
  readonly referringToEach: <From extends View, V extends View>(
    kind: Kind<V>,
    options: Referring<From, V> & { readonly from: SelectedInput<S, From> },
  ) => Input<S, Referrers<V>>;
  /** The objects of all namespaces, by keys that each gives. An actor is woken for the keys that it has asked about. */
  readonly indexed: <V extends View>(kind: Kind<V>, keysOf: (object: V) => readonly string[]) => Input<S, Index<V>>;
  /**
   * A running sum over a whole kind, kept once for all actors. It is undefined for subjects that do not need it.
   * Readers wake at most twice a second.
   */
  readonly summed: <V extends View, Value>(
    kind: Kind<V>,
    options: { create(): Sum<V, Value>; neededBy?(subject: S): boolean },
  ) => Input<S, Value | undefined>;
  /** One input that is made from several. */
  readonly derived: <I extends Inputs<S>, Value>(
    parts: I,
    make: (values: { readonly [K in keyof I]: I[K]['absent'] }, subject: S | undefined) => Value,
  ) => Input<S, Value>;
  /**
   * Values from outside the cluster, such as probes. They are followed only while the actor may write. Put into a
   * source's key whatever should restart it.
   */
  readonly external: <Config, Value, Using = undefined>(
    options: ExternalOptions<S, Config, Value, Using>,
  ) => Input<S, ReadonlyMap<string, Value>>;
}

export const inputKit: InputKit<View> = {
  selected,
  named,
  referenced,
  prefixed,
  referring,
  referringToEach,
  indexed,
  summed,
  derived,
  external,
};
