import type { Kind, Manifest, Resource, View } from './kind.ts';
import type { Changeset, WriteSequence } from './changeset.ts';

export interface SubjectName {
  readonly namespace: string;
  readonly name: string;
}

/** A kind that an actor type writes: which objects are whose, and the rules for writing them. */
export interface Owned<V extends View = View, M extends Manifest = Manifest> {
  readonly kind: Kind<V>;
  /** The managed-by label that marks its objects. No two types may claim one. */
  readonly manager?: string;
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
  /** Whose the object is; undefined if it is none of this type's. */
  subjectOf(object: Manifest | V): SubjectName | undefined;
  /** Selectors for a live list that includes all of the subject's objects. */
  query(subject: SubjectName): { readonly labelSelector?: string; readonly fieldSelector?: string };
  /**
   * Turns a changeset into sequences; one that fails does not stop the next. Throws if the changeset breaks a rule of
   * the kind. The default is one sequence of creates, then updates, then deletes.
   */
  order?(changeset: Changeset<V, M>): WriteSequence<V, M>[];
}
