import { mergePatch } from '../base/json.ts';
import { type Changeset, inPlainOrder, type Update, type WriteSequence } from '../kube/changeset.ts';
import { isSecret } from '../kube/is-secret.ts';
import type { Kind, Manifest, View } from '../kube/kind.ts';
import type { Output, OutputScope } from '../runtime/output.ts';
import { newChild, updatedChild } from './child-manifest.ts';
import { controllerOf, controllerUidOf, subjectOfChild, TYPE_LABEL } from './child-marks.ts';
import { type Child, desiredObjects, keyOf } from './desired-objects.ts';
import { MadeOnce } from './made-once.ts';
import { FutilePatches } from './merge/futile-patches.ts';
import { requireField } from './require-field.ts';

export type { Child };

export interface ChildrenOptions<V> {
  /** Whether an immutable field differs, so that the child must be deleted and created again. Default: never. */
  recreate?(live: V, desired: Child<V>): boolean;
  /** Fields that are set at creation only, such as `spec.replicas`. A path goes through a keyed list to all its items. */
  readonly initial?: readonly string[];
  /**
   * A child of each name is made once for a subject, as a Job or a generated password: it is never changed, nor made
   * again once it is gone, even if the type deleted it. To have it made again, delete the subject's annotation
   * `made.kube-troupe.dev/PLURAL`, which keeps 32 KiB of names and then forgets the oldest undesired ones. Default:
   * false.
   */
  readonly once?: boolean;
  /**
   * A namespaced subject may have children in any watched namespace. Default: false, and they are in the subject's or
   * cluster-scoped. A cluster-scoped subject names each child's namespace.
   */
  readonly anyNamespace?: boolean;
}

/**
 * Objects of one kind that each actor creates, repairs and deletes. Fields that it never sets are left alone.
 *
 * Each write is a merge patch that holds only for the version that it was worked out from. A value that the server
 * respells (`0.5` CPU as `500m`) costs one idle patch after each change or restart. Lists merge by the keys in the
 * object's `managedFields`; those of a Pod's spec, a Service's ports and a kind's schema are known in TestBed too. A
 * list without keys, such as `args`, or of a small view, is replaced whole. What cannot stand beside a desired field
 * goes, as `rollingUpdate` does for `Recreate`.
 *
 * A desired child whose controller reference is the subject is adopted, unless another type of the process has it. That
 * heals a lost label, a renamed type and a takeover from another operator, whose other fields stay. A child that is no
 * longer desired stays while a new one is refused; with `anyNamespace`, a new one in its namespace.
 *
 * Options hold for a whole entry of `owns`. For two entries of one kind, declare the kind twice, with selectors that
 * exclude each other (`role=password`, `role=config`), and give each child its label.
 *
 * A child carries:
 * - the label `kube-troupe.dev/actor-type` and a controller reference. Outside the subject's namespace, the annotations
 *   `kube-troupe.dev/owner` and `kube-troupe.dev/owner-uid` stand in for the reference, and troupe deletes the child.
 * - the annotation `kube-troupe.dev/fields`, with the names of the fields last set and the keys of list items. Past 64
 *   KiB, or near the 256 KiB for all annotations, it shrinks to digests. With no room it is left out, and dropped
 *   fields stay.
 */
export function children<V extends View>(
  kind: Kind<V>,
  options: ChildrenOptions<V> = {},
): Output<V, readonly Child<V>[]> {
  checkOptions(kind, options);
  const { once, anyNamespace } = options;
  return {
    kind,
    verbs: ['create', 'patch', 'delete'],
    label: TYPE_LABEL,
    anyNamespace,
    patchesSubject: once,
    check(type) {
      requireField(kind, 'metadata', 'children()');
      if (once) requireField(type.subject, 'metadata', '"once"');
    },
    subjectOf: (object, type) => subjectOfChild(object, type, anyNamespace),
    controllerUidOf,
    query: (_, type) => ({ labelSelector: `${TYPE_LABEL}=${type.name}` }),
    order: (changeset) => inOrder(changeset, anyNamespace),
    plan: (want, scope) => planChildren(want, scope, kind, options),
    release(objects, { subject, type, namespace }) {
      const remove = objects.filter((child) => !child.metadata.deletionTimestamp && isLabelled(child, type));
      if (subject) return { delete: remove };
      // The garbage collector removes what refers to its owner.
      const abroad = remove.filter(({ metadata }) => namespace !== '' && metadata.namespace !== namespace);
      return abroad.length > 0 ? { delete: abroad, ifSubjectGone: true } : {};
    },
    report(outcome, scope) {
      const { futile, made, sought } = memoryOf(scope, kind, options);
      futile.note(outcome, scope.objects);
      if (outcome.result === 'written') for (const key of sought) made?.gone.add(key);
      for (const { verb, after } of outcome.made) {
        if (verb === 'create' && after.kind === kind.kind && isLabelled(after, scope.actor.type))
          made?.add(keyOf(after));
      }
    },
  };
}

const OPTIONS = ['recreate', 'initial', 'once', 'anyNamespace'];

function checkOptions<V extends View>(kind: Kind<V>, options: ChildrenOptions<V>): void {
  const { initial = [], once } = options;
  const need = (holds: boolean, what: string): void => {
    if (!holds) throw new TypeError(`children() of the kind ${kind?.kind} ${what}`);
  };
  const stray = Object.keys(options).find((key) => !OPTIONS.includes(key));
  need(!stray, `has the unknown option "${stray}"; the options are ${OPTIONS.join(', ')}`);
  need(!kind?.metadataOnly, 'must read whole objects to compare them: declare the kind without "metadataOnly"');
  need(!once || options.recreate === undefined, 'cannot have both "once" and "recreate"');
  const isPath = (path: unknown): boolean => typeof path === 'string' && /^[A-Za-z][^\s[\]*]*(?<!\.)$/.test(path);
  need(Array.isArray(initial) && initial.every(isPath), 'needs paths such as ["spec.replicas"] as "initial"');
  const marked = initial.find((path) => /^metadata(\.labels|\.annotations)?$/.test(path));
  need(!marked, `cannot have all of "${marked}" as initial, as that says whose a child is: name its keys`);
}

/** One without the label is seen only in a rehearsal, which shows how it would be adopted if it is desired. */
function isLabelled({ metadata }: Manifest | View, type: { readonly name: string }): boolean {
  return metadata.labels?.[TYPE_LABEL] === type.name;
}

function memoryOf<V extends View>({ remember }: OutputScope<V>, kind: Kind<V>, { once }: ChildrenOptions<V>) {
  return remember(() => ({
    futile: new FutilePatches(),
    made: once ? new MadeOnce(kind) : undefined,
    sought: [] as string[],
  }));
}

/**
 * A sequence for each namespace, so that one that refuses writes holds up no other. A child makes way for a new one of
 * its name. Other deletes come last, and only once every successor is made: with `anyNamespace`, those of its namespace.
 */
function inOrder<V extends View>(changeset: Changeset<V>, anyNamespace = false): WriteSequence<V>[] {
  const { create = [], update = [], delete: remove = [] } = changeset;
  const placeOf = ({ metadata }: Manifest | View): string => metadata.namespace ?? '';
  const unfinished = new Set([...create, ...update.map(({ before }) => before)].map(placeOf));
  const successors = new Set(create.map(keyOf));
  function* within(namespace: string): WriteSequence<V> {
    const isHere = (object: Manifest | View): boolean => placeOf(object) === namespace;
    yield* inPlainOrder({ delete: remove.filter((child) => isHere(child) && successors.has(keyOf(child))) });
    let complete = true;
    for (const after of create.filter(isHere)) if (!(yield { verb: 'create', after })) complete = false;
    yield* inPlainOrder({ update: update.filter(({ before }) => isHere(before)) });
    if (complete) unfinished.delete(namespace);
  }
  function* last(): WriteSequence<V> {
    const waits = (child: V): boolean => (anyNamespace ? unfinished.has(placeOf(child)) : unfinished.size > 0);
    yield* inPlainOrder({ delete: remove.filter((child) => !successors.has(keyOf(child)) && !waits(child)) });
  }
  return [...[...unfinished].map(within), last()];
}

function planChildren<V extends View>(
  want: readonly Child<V>[],
  scope: OutputScope<V>,
  kind: Kind<V>,
  options: ChildrenOptions<V>,
): Changeset<V> {
  const [{ subject, actor }, memory] = [scope, memoryOf(scope, kind, options)];
  const [{ type }, { futile, made }] = [actor, memory];
  const initial = (options.initial ?? []).map((path) => (isSecret(kind) ? path.replace(/^stringData/, 'data') : path));
  const context = { kind, type, subject, initial };
  const desired = desiredObjects(want, kind, subject, options.anyNamespace);
  const isAbroad = ({ metadata }: V): boolean => actor.namespace !== '' && metadata.namespace !== actor.namespace;
  const isOwn = (child: V): boolean => isAbroad(child) || controllerOf(child)?.uid === subject.metadata.uid;
  const live = new Map(scope.objects.map((child) => [keyOf(child), child]));
  for (const [key, child] of live) if (desired.has(key) && isOwn(child)) made?.add(key);
  const had = made?.keysFor(subject);
  const [create, seek]: [Manifest[], Manifest[]] = [[], []];
  const update: Update<V>[] = [];
  const remove: V[] = [];
  let incomplete = false;
  for (const [key, child] of desired) {
    const before = live.get(key);
    live.delete(key);
    if (had?.has(key)) {
      const label = { metadata: { labels: { [TYPE_LABEL]: type.name } } };
      if (before) update.push(...futile.updates(kind, before, mergePatch(before, label)));
      else if (actor.mayWrite && !made?.gone.has(key)) seek.push(newChild(child, context));
    } else if (before?.metadata.deletionTimestamp) {
      incomplete = true;
    } else if (before && isOwn(before) && !options.recreate?.(before, child.given)) {
      update.push(...futile.updates(kind, before, updatedChild(child, before, context)));
    } else {
      if (before) remove.push(before);
      create.push(newChild(child, context));
    }
  }
  futile.keepOnly(desired);
  for (const child of live.values())
    if (!child.metadata.deletionTimestamp && isLabelled(child, type)) remove.push(child);
  memory.sought = [];
  // Nothing is made for a subject that is going, so nothing makes way either.
  if (subject.metadata.deletionTimestamp && create.length > 0) return { update, incomplete: true };
  if (!made) return { create, update, delete: remove, incomplete };
  memory.sought = seek.map(keyOf);
  const noting = (coming: readonly Manifest[]): Changeset =>
    made.note(type.subject, subject, coming.map(keyOf), desired);
  const onSubject = { ...noting(create), fallback: noting([]) };
  // A cache that lags may lack the note of a child that has come and gone.
  const ifSubjectAt = create.length > 0 ? subject.metadata.resourceVersion : undefined;
  return { create, update, delete: remove, incomplete, seek, onSubject, ifSubjectAt };
}
