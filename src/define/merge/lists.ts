import { isRecord } from '../../base/json.ts';
import { fieldOf, type SchemaNode } from '../../kube/admission/schema-node.ts';
import type { Kind, View } from '../../kube/kind.ts';
import { listKeysOf } from '../../kube/managed-fields.ts';
import { keepsAllFields } from '../require-field.ts';
import { type Json, own } from './values.ts';

/** The fields that tell a list's items apart, each with its default, if that is known. */
export type ListKeys = Json;

/** The keys of the list at a path such as `spec.containers.env`; undefined if it is one value, to be replaced whole. */
export type KeysAt = (path: string) => ListKeys | undefined;

const NAME = { name: undefined };
/** The keyed lists of a Pod's spec, wherever that is embedded. */
const POD_LISTS: readonly (readonly [RegExp, ListKeys])[] = [
  [/(^|\.)spec\.(containers|initContainers|volumes|imagePullSecrets|resourceClaims|schedulingGates)$/, NAME],
  [/(^|\.)spec\.hostAliases$/, { ip: undefined }],
  [/(^|\.)spec\.topologySpreadConstraints$/, { topologyKey: undefined, whenUnsatisfiable: undefined }],
  [/\.(containers|initContainers)\.env$/, NAME],
  [/\.(containers|initContainers)\.ports$/, { containerPort: undefined, protocol: 'TCP' }],
  [/\.(containers|initContainers)\.volumeMounts$/, { mountPath: undefined }],
  [/\.(containers|initContainers)\.volumeDevices$/, { devicePath: undefined }],
];
const SERVICE_PORTS = { port: undefined, protocol: 'TCP' };

/**
 * A kind's schema and the tables above serve where there are no managedFields: at creation, in files and in TestBed.
 * A small view's lists have no keys, as another party's item could not be written back whole.
 */
export function keysIn(kind: Kind, live?: View): KeysAt {
  if (!keepsAllFields(kind)) return () => undefined;
  const managed = live && listKeysOf(live.metadata);
  const isService = kind.apiVersion === 'v1' && kind.kind === 'Service';
  return (path) => {
    const declared = path.split('.').reduce(fieldBelow, kind.schema as SchemaNode | undefined);
    const keys = declared?.['x-kubernetes-list-map-keys'];
    if (keys) return Object.fromEntries(keys.map((key) => [key, own(declared?.items?.properties, key)?.default]));
    if (declared?.['x-kubernetes-list-type']) return undefined;
    if (isService && path === 'spec.ports') return SERVICE_PORTS;
    const named = managed?.get(path);
    const known = POD_LISTS.find(([pattern]) => pattern.test(path))?.[1];
    return known ?? (named && Object.fromEntries(named.map((key) => [key, undefined])));
  };
}

function fieldBelow(node: SchemaNode | undefined, key: string): SchemaNode | undefined {
  return node && fieldOf(node.items ?? node, key);
}

/** Each item's key. Undefined unless they all have one of their own. */
export function itemKeys(items: unknown, keys: ListKeys | undefined): Json[] | undefined {
  if (!keys || !Array.isArray(items) || !items.every(isRecord)) return undefined;
  const found = items.map((item) => {
    const entries = Object.entries(keys).map(([key, fallback]) => [key, own(item, key) ?? fallback]);
    return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
  });
  const distinct = new Set(found.map((key) => JSON.stringify(key)));
  return distinct.size === items.length && !distinct.has('{}') ? found : undefined;
}

export function hasKey(item: unknown, key: Json, keys: ListKeys = {}): boolean {
  return isRecord(item) && Object.entries(key).every(([name, it]) => (own(item, name) ?? own(keys, name)) === it);
}

/** For each key, the index of its item, or -1. No item is taken twice, and a key that leaves fields out chooses last. */
export function findItems(items: readonly unknown[], wanted: readonly Json[], keys: ListKeys | undefined): number[] {
  const found = wanted.map(() => -1);
  const taken = new Set<number>();
  for (const [at, key] of [...wanted.entries()].sort(([, a], [, b]) => Object.keys(b).length - Object.keys(a).length)) {
    taken.add((found[at] = items.findIndex((item, index) => !taken.has(index) && hasKey(item, key, keys))));
  }
  return found;
}
