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

/** In the order of their field numbers. */
export const REFERENCE_FIELDS = [
  'kind',
  'namespace',
  'name',
  'uid',
  'apiVersion',
  'resourceVersion',
  'fieldPath',
] as const;

export function referenceFromJson(value: unknown): ObjectReference {
  const fields = json.fields(value, 'targetRef');
  return referenceOf(REFERENCE_FIELDS.map((name) => json.text(fields[name], `targetRef.${name}`)));
}

export function referenceFromProtobuf(reader: ProtobufReader): ObjectReference {
  const texts = ['', '', '', '', '', '', ''];
  while (reader.next()) {
    if (reader.field <= texts.length) texts[reader.field - 1] = reader.is('Pod') ? 'Pod' : reader.text();
  }
  return referenceOf(texts);
}

function referenceOf(texts: readonly string[]): ObjectReference {
  const reference: Draft<ObjectReference> = {};
  if (texts[0]) reference.kind = intern(texts[0]);
  if (texts[1]) reference.namespace = intern(texts[1]);
  if (texts[2]) reference.name = texts[2];
  if (texts[3]) reference.uid = texts[3];
  if (texts[4]) reference.apiVersion = intern(texts[4]);
  if (texts[5]) reference.resourceVersion = texts[5];
  if (texts[6]) reference.fieldPath = texts[6];
  return reference;
}
