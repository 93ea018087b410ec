import type { Draft } from '../wire/draft.ts';
import { intern } from '../wire/intern.ts';
import * as json from '../wire/json-fields.ts';
import type { ProtobufReader } from '../wire/protobuf-reader.ts';

/** Empty fields are absent. */
export interface ObjectReference {
  readonly apiVersion?: string;
  readonly kind?: string;
  readonly namespace?: string;
  readonly name?: string;
  readonly uid?: string;
  readonly resourceVersion?: string;
  readonly fieldPath?: string;
}

export function referenceFromJson(value: unknown): ObjectReference {
  const fields = json.fields(value, 'targetRef');
  return referenceOf(
    json.text(fields.kind, 'targetRef.kind'),
    json.text(fields.namespace, 'targetRef.namespace'),
    json.text(fields.name, 'targetRef.name'),
    json.text(fields.uid, 'targetRef.uid'),
    json.text(fields.apiVersion, 'targetRef.apiVersion'),
    json.text(fields.resourceVersion, 'targetRef.resourceVersion'),
    json.text(fields.fieldPath, 'targetRef.fieldPath'),
  );
}

export function referenceFromProtobuf(reader: ProtobufReader): ObjectReference {
  const texts: Parameters<typeof referenceOf> = ['', '', '', '', '', '', ''];
  while (reader.next()) {
    if (reader.field <= texts.length) texts[reader.field - 1] = reader.is('Pod') ? 'Pod' : reader.text();
  }
  return referenceOf(...texts);
}

/** The parameters are in the order of their protobuf field numbers. */
function referenceOf(
  kind: string,
  namespace: string,
  name: string,
  uid: string,
  apiVersion: string,
  resourceVersion: string,
  fieldPath: string,
): ObjectReference {
  const reference: Draft<ObjectReference> = {};
  if (kind !== '') reference.kind = intern(kind);
  if (namespace !== '') reference.namespace = intern(namespace);
  if (name !== '') reference.name = name;
  if (uid !== '') reference.uid = uid;
  if (apiVersion !== '') reference.apiVersion = intern(apiVersion);
  if (resourceVersion !== '') reference.resourceVersion = resourceVersion;
  if (fieldPath !== '') reference.fieldPath = fieldPath;
  return reference;
}
