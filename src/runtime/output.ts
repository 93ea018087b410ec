import type { Steps } from '../base/steps.ts';
import type { Changeset, WriteSequence } from '../kube/changeset.ts';
import type { Kind, Manifest, Resource, SubjectName, View } from '../kube/kind.ts';
import type { Outcome } from './writes/outcome.ts';

/** The part of a type's declaration that decides which objects are its own. */
export interface OwnerType {
  readonly name: string;
  readonly subject: Kind;
  filter?(subject: View): boolean;
}

/** An actor, as its outputs see it. */
export interface Owner extends SubjectName {
  readonly type: OwnerType & { readonly kinds: readonly Kind[] };
  /** Undefined once it is deleted. */
  readonly subject: View | undefined;
  readonly mayWrite: boolean;
  /** The subject was seen to go, or was missing at start-up. False for one that has not appeared yet. */
  readonly abandoned: boolean;
  /** Whether the subject was seen to go after this version of an object was written. Watches are not in step; versions are. */
  wentAfter(object: View): boolean;
  lookUp<V extends View>(kind: Kind<V>, name: string): V | undefined;
  event(type: 'Normal' | 'Warning', reason: string, message: string): void;
}

/** What an output works from. */
export interface OutputScope<V extends View = View> {
  readonly actor: Owner;
  readonly subject: View;
  /** The subject's generation for which the desired state was decided. */
  readonly generation: number | undefined;
  /** The actor's own latest writes included. */
  readonly objects: readonly V[];
  /** Someone else has changed the actor's objects since its last plan. */
  readonly edited: boolean;
  readonly now: number;
  /** The output's memory for this actor, until that restarts. */
  readonly remember: <T>(create: () => T) => T;
}

export type Summed<V extends View, Summary> = Changeset<V> & { readonly summary?: Summary };

/** An entry of `owns`: it reads objects as `V`, is told what they should be as `Want`, and sums a plan up as `Summary`. */
export interface Output<V extends View = View, Want = unknown, Summary = unknown> {
  readonly kind: Kind<V>;
  /** The managed-by label that marks its objects. No two types may claim one. */
  readonly manager?: string;
  /** The label that has the type's name on all of its objects. Where no type reads the kind, only those are cached. */
  readonly label?: string;
  /** A namespaced subject's objects may be in other namespaces. */
  readonly anyNamespace?: boolean;
  /** For RBAC: its changesets may have `onSubject`. */
  readonly patchesSubject?: boolean;
  /** The objects are another controller's. They neither make an actor nor keep one, and that controller is no rival. */
  readonly borrowed?: true;
  /** The RBAC verbs of its writes. Default: create, update and delete. */
  readonly verbs?: readonly ('create' | 'update' | 'patch' | 'delete')[];
  /** For RBAC: the kinds that its objects name as their owners. Default: the subject's. */
  readonly owners?: readonly Resource[];
  /** The writes go to this subresource alone. */
  readonly subresource?: 'status';
  /** The most endpoints that one object may hold, for display. `order` enforces it. */
  readonly limit?: number;
  /** Throws if the type cannot have this output. */
  check?(type: OwnerType): void;
  /** Whose the object is; undefined if it is none of the type's. */
  subjectOf(object: Manifest | V, type: OwnerType): SubjectName | undefined;
  /** In place of `subjectOf`, where any actor may patch any object: those that have a part in this one. */
  subjectsOf?(object: Manifest | V, type: OwnerType): readonly SubjectName[];
  /** Whose the object is, with or without `label`. An actor that desires one of its subject's adopts it. */
  readonly controllerUidOf?: (object: View) => string | undefined;
  /** Selectors for a live list that includes all of the subject's objects. */
  query(subject: SubjectName, type: OwnerType): { readonly labelSelector?: string; readonly fieldSelector?: string };
  /** The writes that make the objects as they are wanted. Work that may be long is done in steps. */
  plan(want: Want, scope: OutputScope<V>): Summed<V, Summary> | Steps<Summed<V, Summary>>;
  /** What must still be written while the type cannot say what it wants. */
  hold?(scope: OutputScope<V>): Changeset<V>;
  /** The subject is gone, or no longer passes the filter. */
  release?(objects: readonly V[], actor: Owner): Changeset<V>;
  /** Follows each of its plans. */
  report?(outcome: Outcome, scope: OutputScope<V>): void;
  /**
   * Turns a changeset into sequences; one that fails does not stop the next. Throws if the changeset breaks a rule of
   * the kind. The default is one sequence of creates, then updates, then deletes.
   */
  order?(changeset: Changeset<V>): WriteSequence<V>[];
}

/** The subjects whose actors have the object among their own. */
export function subjectsOf(output: Output, object: Manifest | View, type: OwnerType): readonly SubjectName[] {
  if (output.subjectsOf) return output.subjectsOf(object, type);
  const subject = output.subjectOf(object, type);
  return subject ? [subject] : [];
}

export type Outputs = Readonly<Record<string, Output>>;

/** What an actor's objects should be, by the names in `owns`. Those under a name that is left out stay as they are. */
export type Desired<O extends Outputs> = {
  readonly [K in keyof O]?: O[K] extends Output<infer _, infer Want> ? Want : never;
};

/** What the outputs say of a plan, by the names in `owns`. */
export type Summaries<O extends Outputs> = {
  readonly [K in keyof O]?: O[K] extends Output<infer _, infer __, infer Summary> ? Summary : never;
};
