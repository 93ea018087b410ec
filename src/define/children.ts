import { copyJson, isRecord, mergePatch } from '../base/json.ts';
import { controllerReference } from '../kube/controller-reference.ts';
import { type Kind, type Labels, type Manifest, objectKey, type View } from '../kube/kind.ts';
import type { SubjectName } from '../kube/owned.ts';
import { type Changeset, inPlainOrder, type Update, type WriteSequence } from '../kube/changeset.ts';
import type { Outcome, Scope } from '../runtime/actor/scope.ts';
import { type Fields, fieldsOf, mergePatchFor } from './merge-patch-for.ts';
import type { Differ, Output, OwnerType } from './output.ts';
import { requireField } from './require-field.ts';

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
    bind(type) {
      requireField(kind, 'metadata', 'children()');
      return {
        kind,
        verbs: ['create', 'patch', 'delete'],
        subjectOf: (object) => ownerOf(object, kind, type),
        query: () => ({ labelSelector: `${TYPE_LABEL}=${type.name}` }),
        order: (changeset) => [replacedFirst(changeset)],
        differ: (scope) => new ChildrenDiffer(kind, type, scope, options),
      };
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

/** A child makes way for a new one of its name. Other deletes come last. */
function* replacedFirst<V extends View>(changeset: Changeset<V>): WriteSequence<V> {
  const created = new Set(changeset.create?.map(keyOf));
  const { delete: remove = [] } = changeset;
  for (const before of remove) if (created.has(keyOf(before))) yield { verb: 'delete', before };
  yield* inPlainOrder({ ...changeset, delete: remove.filter((child) => !created.has(keyOf(child))) });
}

class ChildrenDiffer<V extends View> implements Differ<V, readonly Child<V>[]> {
  readonly #kind: Kind<V>;
  readonly #type: OwnerType;
  readonly #scope: Scope;
  readonly #options: ChildrenOptions<V>;
  /** By child, a patch that changed nothing: the server stores those values in another form, or not at all. */
  #futile = new Map<string, string>();

  constructor(kind: Kind<V>, type: OwnerType, scope: Scope, options: ChildrenOptions<V>) {
    this.#kind = kind;
    this.#type = type;
    this.#scope = scope;
    this.#options = options;
  }

  toward(want: readonly Child<V>[], subject: View, existing: readonly V[]): Changeset<V> {
    const live = new Map(existing.map((child) => [keyOf(child), child]));
    const seen = new Set<string>();
    const create: Manifest[] = [];
    const update: Update<V>[] = [];
    const remove: V[] = [];
    let incomplete = false;
    for (const child of want) {
      const manifest = this.#manifest(child, subject);
      const key = keyOf(manifest);
      if (seen.has(key)) throw new Error(`the ${this.#kind.kind} ${key} is desired twice`);
      seen.add(key);
      const before = live.get(key);
      live.delete(key);
      const fits = before && this.#isOwn(before, subject) && !this.#options.recreate?.(before, child);
      if (before?.metadata.deletionTimestamp) {
        incomplete ||= !fits || this.#update(before, manifest).length > 0;
        continue;
      }
      if (fits) {
        update.push(...this.#update(before, manifest));
        continue;
      }
      if (before) remove.push(before);
      create.push(manifest);
    }
    for (const key of this.#futile.keys()) if (!seen.has(key)) this.#futile.delete(key);
    for (const child of live.values()) if (!child.metadata.deletionTimestamp) remove.push(child);
    const terminating = subject.metadata.deletionTimestamp !== undefined;
    return { create: terminating ? [] : create, update, delete: remove, incomplete };
  }

  release(existing: readonly V[]): Changeset<V> {
    const remove = existing.filter(({ metadata }) => !metadata.deletionTimestamp);
    if (this.#scope.subject) return { delete: remove };
    // The garbage collector removes what refers to its owner.
    return canRefer(this.#kind, this.#type) ? {} : { delete: remove, ifSubjectGone: true };
  }

  report({ made }: Outcome, existing: readonly V[]): void {
    const versions = new Map(existing.map(({ metadata }) => [metadata.uid, metadata.resourceVersion]));
    for (const write of made) {
      if (write.verb !== 'update' || !write.patch) continue;
      const { before, patch } = write;
      if (versions.get(before.metadata.uid) !== before.metadata.resourceVersion) continue;
      this.#futile.set(keyOf(before), attempt(before, patch.body));
    }
  }

  #isOwn(child: V, subject: View): boolean {
    if (!canRefer(this.#kind, this.#type)) return true;
    return child.metadata.ownerReferences?.some(({ uid }) => uid === subject.metadata.uid) ?? false;
  }

  #update(before: V, { apiVersion, kind, metadata, ...body }: Manifest): Update<V>[] {
    const wanted = { ...body, metadata: { labels: metadata.labels, annotations: metadata.annotations } };
    const patch = mergePatchFor(wanted, before, lastFields(before)) as object | undefined;
    if (!patch || this.#futile.get(keyOf(before)) === attempt(before, patch)) return [];
    const after = { ...(mergePatch(before, patch) as V), apiVersion, kind };
    return [{ before, after, patch: { body: patch } }];
  }

  #manifest(child: Child<V>, subject: View): Manifest {
    const { apiVersion, kind, namespaced } = this.#kind;
    if (!child?.metadata?.name) throw new Error(`a desired ${kind} has no metadata.name`);
    const { metadata, ...body } = asStored(this.#kind, copyJson(child));
    const { name, labels = {}, annotations = {} } = metadata;
    const stray = Object.keys(metadata).find((key) => !METADATA.has(key));
    if (stray) throw new Error(`the desired ${kind} ${name} has the unknown field "metadata.${stray}"`);
    const { namespace: home, name: owner } = subject.metadata;
    const namespace = namespaced ? (metadata.namespace ?? home) : undefined;
    if (namespace === '') throw new Error(`the desired ${kind} ${name} needs a metadata.namespace`);
    if (namespace && home && namespace !== home) {
      throw new Error(`the desired ${kind} ${name} must be in its subject's namespace ${home}, not in ${namespace}`);
    }
    const refers = canRefer(this.#kind, this.#type);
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
        labels: { ...labels, [TYPE_LABEL]: this.#type.name },
        annotations: { ...annotations, ...ours },
        ...(refers && { ownerReferences: [controllerReference(this.#type.subject, subject)] }),
      },
    };
  }
}

/** A Secret's `stringData` is never read back, so an outside edit would go unseen unless it is desired as `data`. */
function asStored<T extends object>({ apiVersion, kind }: Kind, child: T): T {
  const { stringData, data, ...rest } = child as { stringData?: Labels; data?: Labels };
  if (apiVersion !== 'v1' || kind !== 'Secret' || !stringData) return child;
  const encoded = Object.entries(stringData).map(([key, text]) => [key, text && Buffer.from(text).toString('base64')]);
  return { ...rest, data: { ...data, ...Object.fromEntries(encoded) } } as T;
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
