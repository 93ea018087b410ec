import type { Manifest, View } from './kind.ts';

/** A JSON merge patch. It leaves alone the fields that a view does not hold. */
export interface Patch {
  readonly body: object;
  readonly subresource?: 'status';
  /** It holds for any version of the object, so only the UID is a precondition. */
  readonly anyVersion?: true;
}

export interface Update<V extends View = View, M extends Manifest = Manifest> {
  readonly before: V;
  readonly after: M;
  /** Sent in place of `after`, which then only shows the expected result. */
  readonly patch?: Patch;
  /** It stands for a create and a delete. */
  readonly recycled?: boolean;
  /** It is what is left of an update that was refused. */
  readonly reduced?: boolean;
}

/** A changeset would write an object with more endpoints than its kind's limit. */
export class OverLimitError extends Error {}

/** What an actor wants done to its objects of one kind. The order of the writes is the root's to decide. */
export interface Changeset<V extends View = View, M extends Manifest = Manifest> {
  readonly create?: readonly M[];
  readonly update?: readonly Update<V, M>[];
  readonly delete?: readonly V[];
  /** No object may be added, as when the owner is being deleted. One to create can still take over one to delete. */
  readonly withoutAdding?: boolean;
  /** Nothing is written unless a live read finds no subject. */
  readonly ifSubjectGone?: boolean;
  /** Nothing is written unless a live read finds the subject at this resourceVersion. */
  readonly ifSubjectAt?: string;
  /** A write that is due is left out, as it has to wait for an object to go. */
  readonly incomplete?: boolean;
  /** Objects that are not to be created, but may exist without their labels. A live read looks for them, to adopt them. */
  readonly seek?: readonly M[];
  /** Patches of the subject, which follow all other writes of the plan. */
  readonly onSubject?: Changeset;
  /** Takes this changeset's place if a write of an earlier one is not made. */
  readonly fallback?: Changeset<V, M>;
  /** Objects that serve nothing any more, whether or not they are to be deleted. Naming them writes nothing. */
  readonly leftover?: readonly V[];
  /** What is untrue in leftovers that are to be deleted. It writes nothing either. */
  readonly ifKept?: readonly Update<V, M>[];
}

/** Changesets by the names in a type's `owns`. */
export type Plan = Readonly<Record<string, Changeset | undefined>>;

/** One request. Updates and deletes hold only if the server still has `before`. */
export type Write<V extends View = View, M extends Manifest = Manifest> =
  | { readonly verb: 'create'; readonly before?: undefined; readonly after: M }
  | ({ readonly verb: 'update' } & Update<V, M>)
  | { readonly verb: 'delete'; readonly before: V; readonly after?: undefined };

/** Yields writes one at a time, and is told of each the object as stored or deleted; undefined if it was refused. */
export type WriteSequence<V extends View = View, M extends Manifest = Manifest> = Generator<
  Write<V, M>,
  void,
  V | undefined
>;

export function sizeOf(changeset: Changeset | undefined): number {
  return (changeset?.create?.length ?? 0) + (changeset?.update?.length ?? 0) + (changeset?.delete?.length ?? 0);
}

export function isEmpty(plan: Plan): boolean {
  return Object.values(plan).every((it) => sizeOf(it) + sizeOf(it?.onSubject) === 0 && !it?.seek?.length);
}

/** Creates, then updates, then deletes. */
export function* inPlainOrder<V extends View, M extends Manifest>(changeset: Changeset<V, M>): WriteSequence<V, M> {
  if (!changeset.withoutAdding) for (const after of changeset.create ?? []) yield { verb: 'create', after };
  for (const update of changeset.update ?? []) yield { verb: 'update', ...update };
  for (const before of changeset.delete ?? []) yield { verb: 'delete', before };
}

/**
 * A finalizer keeps a deleted object, and its addresses go on getting traffic. So such an object is first written as
 * `emptied` gives it, unless that is undefined.
 */
export function* emptiedFirst<V extends View, M extends Manifest>(
  sequence: WriteSequence<V, M>,
  emptied: (held: V) => M | undefined,
): WriteSequence<V, M> {
  for (let step = sequence.next(); !step.done; ) {
    const write = step.value;
    const after = write.verb === 'delete' && write.before.metadata.finalizers?.length && emptied(write.before);
    let stored = yield after ? { verb: 'update', before: write.before, after } : write;
    if (after && stored && !stored.metadata.deletionTimestamp) stored = yield { verb: 'delete', before: stored };
    step = sequence.next(stored);
  }
}

/** The writes of the sequences if every one succeeds. */
export function writesOf<V extends View, M extends Manifest>(sequences: Iterable<WriteSequence<V, M>>): Write<V, M>[] {
  const writes: Write<V, M>[] = [];
  for (const sequence of sequences) {
    for (let step = sequence.next(); !step.done; step = sequence.next((step.value.after ?? step.value.before) as V)) {
      writes.push(step.value);
    }
  }
  return writes;
}
