import type { Json } from '../../cluster/harness/api.ts';

export const HOLD = 'example.com/hold';

export function aSlice(name: string, fields: Json = {}): Json {
  return { kind: 'EndpointSlice', metadata: { name }, addressType: 'IPv4', ...fields };
}

export function aConfigMap(name: string, metadata: Json = {}): Json {
  return { kind: 'ConfigMap', metadata: { name, ...metadata } };
}

export function withMetadata(object: Json, metadata: Json): Json {
  return { ...object, metadata: { ...object.metadata, ...metadata } };
}

export function withSpec(object: Json, spec: Json): Json {
  return { ...object, spec: { ...object.spec, ...spec } };
}

export function referenceTo({ apiVersion, kind, metadata: { name, uid } }: Json): Json {
  return { apiVersion, kind, name, uid, blockOwnerDeletion: true };
}

export const namesOf = (list: Json): string[] => list.items.map((item: Json) => item.metadata.name);
export const versionOf = (object: Json) => Number(object.metadata.resourceVersion);
