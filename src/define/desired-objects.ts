import { copyJson } from '../base/json.ts';
import { isSecret, withEncodedData } from '../kube/is-secret.ts';
import { type Kind, type Labels, type Manifest, objectKey, type View } from '../kube/kind.ts';
import type { Json } from './merge/values.ts';

/** A desired object sets the first four. The others are passed over, so that a stored one can be desired as it is. */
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

/** The fields of an object that the actor cares about. By default its namespace is the subject's, if that has one. */
export type Child<V> = DeepPartial<Omit<V, 'metadata' | 'status' | 'apiVersion' | 'kind'>> & {
  readonly metadata: {
    readonly name: string;
    readonly namespace?: string;
    readonly labels?: Labels;
    readonly annotations?: Labels;
  };
};

export interface DesiredObject<V> {
  readonly given: Child<V>;
  /** Empty for a cluster-scoped one. */
  readonly namespace: string;
  readonly name: string;
  readonly labels: Labels;
  readonly annotations: Labels;
  /** The fields beside `metadata`, `apiVersion` and `kind`. */
  readonly body: Json;
}

export function keyOf({ metadata: { namespace = '', name = '' } }: Manifest | View): string {
  return objectKey(namespace, name);
}

/** Checks what a type desires, and gives it by `namespace/name`. */
export function desiredObjects<V extends View>(
  want: readonly Child<V>[],
  kind: Kind<V>,
  subject: View,
  anyNamespace = false,
): Map<string, DesiredObject<V>> {
  if (!Array.isArray(want)) throw new TypeError(`the desired objects of the kind ${kind.kind} must be a list`);
  const home = subject.metadata.namespace;
  const objects = new Map<string, DesiredObject<V>>();
  for (const given of want as readonly Child<V>[]) {
    if (!given?.metadata?.name) throw new Error(`a desired ${kind.kind} has no metadata.name`);
    // A Secret's `stringData` is never read back, so an outside edit would go unseen unless it is desired as `data`.
    const copy = isSecret(kind) ? withEncodedData(copyJson(given) as object) : copyJson(given);
    const { metadata, apiVersion: _, kind: __, ...body } = copy as Manifest;
    const { name = '', labels = {}, annotations = {} } = metadata;
    const what = `the desired ${kind.kind} ${name}`;
    const stray = Object.keys(metadata).find((key) => !METADATA.has(key));
    if (stray) throw new Error(`${what} has the unknown field "metadata.${stray}"`);
    const namespace = kind.namespaced ? (metadata.namespace ?? home) : '';
    if (kind.namespaced && namespace === '') throw new Error(`${what} needs a metadata.namespace`);
    if (namespace && home && namespace !== home && !anyNamespace) {
      throw new Error(`${what} must be in its subject's namespace ${home}, not in ${namespace}`);
    }
    const key = objectKey(namespace, name);
    if (objects.has(key)) throw new Error(`the ${kind.kind} ${key} is desired twice`);
    objects.set(key, { given, namespace, name, labels, annotations, body });
  }
  return objects;
}
