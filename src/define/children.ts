import { copyJson, isRecord, mergePatch } from '../base/json.ts';
import { controllerReference } from '../kube/controller-reference.ts';
import { type Kind, type Labels, type Manifest, objectKey, type SubjectName, type View } from '../kube/kind.ts';
import { type Changeset, inPlainOrder, type Update, type WriteSequence } from '../kube/changeset.ts';
import { type Fields, fieldsOf, mergePatchFor } from './merge-patch-for.ts';
import type { Output, OutputScope, OwnerType } from '../runtime/output.ts';
import { requireField } from './require-field.ts';
import { isSecret, withEncodedData } from '../kube/is-secret.ts';

const TYPE_LABEL = 'kube-troupe.dev/actor-type';
/** `namespace/name`, on a cluster-scoped child of a namespaced subject, which can have no owner reference. */
const OWNER_ANNOTATION = 'kube-troupe.dev/owner';
/** The `Fields` last written, by which a field that is no longer desired is told from a server default. */
const FIELDS_ANNOTATION = 'kube-troupe.dev/fields';
/** A desired child sets the first four. The others are passed over, so that a stored child can be desired as it is. */
const METADATA = new Set([
  ...'name namespace labels annotations'.split(' '),
  ...'uid resourceVersion generation generateName creationTimestamp deletionTimestamp'.split(' '),
  ...'ownerReferences finalizers'.split(' '),
]);

type DeepPartial<T> = T extends readonly (infer Item)[]
  ? readonly DeepPartial<Item>[]
  : T extends object
    ? { readonly [K in keyof T]?: DeepPartial<T[K]> }
    : T;

/** The fields of a child that the actor cares about. Its namespace is the subject's, if that has one. */
export type Child<V> = DeepPartial<Omit<V, 'metadata' | 'status' | 'apiVersion' | 'kind'>> & {
  readonly metadata: {
    readonly name: string;
    readonly namespace?: string;
    readonly labels?: Labels;
    readonly annotations?: Labels;
  };
};

export interface ChildrenOptions<V> {
  /** Whether an immutable field differs, so that the child must be deleted and created again. Default: never. */
  recreate?(live: V, desired: Child<V>): boolean;
}

/** Objects of one kind that each actor creates, repairs and deletes. Fields that it never sets are left alone. */
export function children<V extends View>(
  kind: Kind<V>,
  options: ChildrenOptions<V> = {},
): Output<V, readonly Child<V>[]> {
  return {
    kind,
    verbs: ['create', 'patch', 'delete'],
    check: () => requireField(kind, 'metadata', 'children()'),
    subjectOf: (object, type) => ownerOf(object, kind, type),
    query: (_, type) => ({ labelSelector: `${TYPE_LABEL}=${type.name}` }),
    order: (changeset) => [replacedFirst(changeset)],
    plan: (want, scope) => planChildren(want, scope, kind, options),
    release(objects, { subject, type }) {
      const remove = objects.filter(({ metadata }) => !metadata.deletionTimestamp);
      if (subject) return { delete: remove };
      // The garbage collector removes what refers to its owner.
      return canRefer(kind, type) ? {} : { delete: remove, ifSubjectGone: true };
    },
    report({ made }, scope) {
      const versions = new Map(scope.objects.map(({ metadata }) => [metadata.uid, metadata.resourceVersion]));
      for (const write of made) {
        if (write.verb !== 'update' || !write.patch) continue;
        const { before, patch } = write;
        if (versions.get(before.metadata.uid) !== before.metadata.resourceVersion) continue;
        futileOf(scope).set(keyOf(before), attempt(before, patch.body));
      }
    },
  };
}

function canRefer(child: Kind, { subject }: OwnerType): boolean {
  return child.namespaced || !subject.namespaced;
}

function ownerOf({ metadata }: Manifest | View, kind: Kind, type: OwnerType): SubjectName | undefined {
  if (metadata.labels?.[TYPE_LABEL] !== type.name) return undefined;
  if (!canRefer(kind, type)) {
    const [namespace, name] = metadata.annotations?.[OWNER_ANNOTATION]?.split('/') ?? [];
    return namespace && name ? { namespace, name } : undefined;
  }
  const owner = metadata.ownerReferences?.find(({ controller }) => controller);
  if (owner?.kind !== type.subject.kind) return undefined;
  return { namespace: type.subject.namespaced ? (metadata.namespace ?? '') : '', name: owner.name };
}

function keyOf({ metadata: { namespace = '', name = '' } }: Manifest | View): string {
  return objectKey(namespace, name);
}

/** A child makes way for a new one of its name. Other deletes come last, and only once every successor is made. */
function* replacedFirst<V extends View>({ create = [], update, delete: remove = [] }: Changeset<V>): WriteSequence<V> {
  const missing = new Set(create.map(keyOf));
  const others = remove.filter((child) => !missing.has(keyOf(child)));
  for (const before of remove) if (missing.has(keyOf(before))) yield { verb: 'delete', before };
  for (const after of create) if (yield { verb: 'create', after }) missing.delete(keyOf(after));
  yield* inPlainOrder({ update, delete: missing.size > 0 ? [] : others });
}

/** By child, a patch that changed nothing: the server stores those values in another form, or not at all. */
function futileOf({ remember }: OutputScope): Map<string, string> {
  return remember(() => new Map<string, string>());
}

function planChildren<V extends View>(
  want: readonly Child<V>[],
  scope: OutputScope<V>,
  kind: Kind<V>,
  options: ChildrenOptions<V>,
): Changeset<V> {
  const [{ subject }, { type }, futile] = [scope, scope.actor, futileOf(scope)];
  const isOwn = ({ metadata }: V): boolean =>
    !canRefer(kind, type) || Boolean(metadata.ownerReferences?.some(({ uid }) => uid === subject.metadata.uid));
  const live = new Map(scope.objects.map((child) => [keyOf(child), child]));
  const seen = new Set<string>();
  const create: Manifest[] = [];
  const update: Update<V>[] = [];
  const remove: V[] = [];
  let incomplete = false;
  for (const child of want) {
    const manifest = manifestOf(child, kind, type, subject);
    const key = keyOf(manifest);
    if (seen.has(key)) throw new Error(`the ${kind.kind} ${key} is desired twice`);
    seen.add(key);
    const before = live.get(key);
    live.delete(key);
    if (before?.metadata.deletionTimestamp) {
      incomplete = true;
      continue;
    }
    if (before && isOwn(before) && !options.recreate?.(before, child)) {
      update.push(...updateOf(before, manifest, futile));
      continue;
    }
    if (before) remove.push(before);
    create.push(manifest);
  }
  for (const key of futile.keys()) if (!seen.has(key)) futile.delete(key);
  for (const child of live.values()) if (!child.metadata.deletionTimestamp) remove.push(child);
  // Nothing is made for a subject that is going, so nothing makes way either.
  if (subject.metadata.deletionTimestamp && create.length > 0) return { update, incomplete: true };
  return { create, update, delete: remove, incomplete };
}

function updateOf<V extends View>(
  before: V,
  { apiVersion, kind, metadata, ...body }: Manifest,
  futile: ReadonlyMap<string, string>,
): Update<V>[] {
  const wanted = { ...body, metadata: { labels: metadata.labels, annotations: metadata.annotations } };
  const patch = mergePatchFor(wanted, before, lastFields(before)) as object | undefined;
  if (!patch || futile.get(keyOf(before)) === attempt(before, patch)) return [];
  const after = { ...(mergePatch(before, patch) as V), apiVersion, kind };
  return [{ before, after, patch: { body: patch } }];
}

function manifestOf<V extends View>(child: Child<V>, childKind: Kind<V>, type: OwnerType, subject: View): Manifest {
  const { apiVersion, kind, namespaced } = childKind;
  if (!child?.metadata?.name) throw new Error(`a desired ${kind} has no metadata.name`);
  // A Secret's `stringData` is never read back, so an outside edit would go unseen unless it is desired as `data`.
  const { metadata, ...body } = isSecret(childKind)
    ? (withEncodedData(copyJson(child) as object) as Child<V>)
    : copyJson(child);
  const { name, labels = {}, annotations = {} } = metadata;
  const stray = Object.keys(metadata).find((key) => !METADATA.has(key));
  if (stray) throw new Error(`the desired ${kind} ${name} has the unknown field "metadata.${stray}"`);
  const { namespace: home, name: owner } = subject.metadata;
  const namespace = namespaced ? (metadata.namespace ?? home) : undefined;
  if (namespace === '') throw new Error(`the desired ${kind} ${name} needs a metadata.namespace`);
  if (namespace && home && namespace !== home) {
    throw new Error(`the desired ${kind} ${name} must be in its subject's namespace ${home}, not in ${namespace}`);
  }
  const refers = canRefer(childKind, type);
  const ours = {
    [FIELDS_ANNOTATION]: JSON.stringify(fieldsOf({ ...body, metadata: { labels, annotations } })),
    ...(!refers && { [OWNER_ANNOTATION]: objectKey(home, owner) }),
  };
  return {
    ...body,
    apiVersion,
    kind,
    metadata: {
      name,
      ...(namespace && { namespace }),
      labels: { ...labels, [TYPE_LABEL]: type.name },
      annotations: { ...annotations, ...ours },
      ...(refers && { ownerReferences: [controllerReference(type.subject, subject)] }),
    },
  };
}

function lastFields({ metadata }: View): Fields | undefined {
  try {
    return JSON.parse(metadata.annotations?.[FIELDS_ANNOTATION] ?? '') as Fields;
  } catch {
    return undefined;
  }
}

/** A patch, with the live values that it would replace. */
function attempt(live: unknown, patch: unknown): string {
  const replaced = (value: unknown, change: unknown): unknown =>
    isRecord(change) && isRecord(value) ? Object.keys(change).map((key) => replaced(value[key], change[key])) : value;
  return JSON.stringify([patch, replaced(live, patch)]);
}
