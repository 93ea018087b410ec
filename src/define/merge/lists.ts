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
export function keysIn(kind: Kind, live?: View, recorded: readonly [string, readonly string[]][] = []): KeysAt {
  if (!keepsAllFields(kind)) return () => undefined;
  const managed = new Map([...recorded, ...(live ? listKeysOf(live.metadata) : [])]);
  const isService = kind.apiVersion === 'v1' && kind.kind === 'Service';
  return (path) => {
    const declared = path.split('.').reduce(fieldBelow, kind.schema as SchemaNode | undefined);
    const keys = declared?.['x-kubernetes-list-map-keys'];
    if (keys) return Object.fromEntries(keys.map((key) => [key, own(declared?.items?.properties, key)?.default]));
    if (declared?.['x-kubernetes-list-type']) return undefined;
    if (isService && path === 'spec.ports') return SERVICE_PORTS;
    const named = managed.get(path);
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

/** Finds what is filed under an item's key. A key may leave out a field whose default is not known, and is then tried last. */
export function byKey<T>(
  entries: readonly (readonly [key: Json, value: T])[],
  keys?: ListKeys,
): (item: unknown) => T | undefined {
  const textOf = (item: Json, names: readonly string[]): string =>
    JSON.stringify(names.map((name) => [name, own(item, name) ?? own(keys, name)]));
  const values = new Map(entries.map(([key, value]) => [textOf(key, Object.keys(key)), value]));
  const forms = new Map(entries.map(([key]) => [Object.keys(key).join(), Object.keys(key)]));
  const longestFirst = [...forms.values()].sort((a, b) => b.length - a.length);
  return (item) =>
    isRecord(item)
      ? longestFirst.map((names) => values.get(textOf(item, names))).find((it) => it !== undefined)
      : undefined;
}

/** For each wanted key, the index of the first item that has it, or -1. */
export function findItems(items: readonly unknown[], wanted: readonly Json[], keys: ListKeys | undefined): number[] {
  const found = wanted.map(() => -1);
  const wantedAt = byKey(
    wanted.map((key, at) => [key, at]),
    keys,
  );
  for (const [index, item] of items.entries()) {
    const at = wantedAt(item);
    if (at !== undefined && found[at] === -1) found[at] = index;
  }
  return found;
}
