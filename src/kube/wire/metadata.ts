// Decoders of ObjectMeta. "Common" is the five fields of every view; "full" is every field that `Metadata` names.
import { NO_LABELS, sameLabels } from '../../base/labels.ts';
import type { Metadata, OwnerReference } from '../kind.ts';
import type { Draft } from './draft.ts';
import { intern } from './intern.ts';
import * as json from './json-fields.ts';
import { labelsFromJson, labelsFromProtobuf } from './labels.ts';
import { type LastWriters, lastWritersFromJson, noteLastWriters, withProtobufEntry } from './last-writers.ts';
import type { ProtobufReader } from './protobuf-reader.ts';
import { timestamp } from './timestamp.ts';

export const NO_METADATA: Metadata = Object.freeze({
  name: '',
  namespace: '',
  uid: '',
  resourceVersion: '',
  labels: NO_LABELS,
});

/** The optional fields, as either decoder finds them. */
interface Extras {
  generateName: string;
  generation: number | undefined;
  created: number | undefined;
  deleted: number | undefined;
  annotations: [string, string][];
  owners: OwnerReference[];
  finalizers: string[];
}

export function commonMetadataFromJson(metadata: json.Fields): Metadata {
  return {
    name: json.text(metadata.name, 'metadata.name'),
    namespace: intern(json.text(metadata.namespace, 'metadata.namespace')),
    uid: json.text(metadata.uid, 'metadata.uid'),
    resourceVersion: json.text(metadata.resourceVersion, 'metadata.resourceVersion'),
    labels: labelsFromJson(metadata.labels),
  };
}

export function fullMetadataFromJson(value: unknown): Metadata {
  const metadata = json.fields(value, 'metadata');
  return withExtras(commonMetadataFromJson(metadata), {
    generateName: json.text(metadata.generateName, 'metadata.generateName'),
    generation: json.integer(metadata.generation, 'metadata.generation'),
    created: json.seconds(metadata.creationTimestamp, 'metadata.creationTimestamp'),
    deleted: json.seconds(metadata.deletionTimestamp, 'metadata.deletionTimestamp'),
    annotations: json.entries(metadata.annotations, 'metadata.annotations'),
    owners: json.objects(metadata.ownerReferences, 'metadata.ownerReferences', ownerFromJson),
    finalizers: json.texts(metadata.finalizers, 'metadata.finalizers'),
  });
}

/** `other` is shown each field that is not a common one. */
export function commonMetadataFromProtobuf(reader: ProtobufReader, other?: (field: ProtobufReader) => void): Metadata {
  let name = '';
  let namespace = '';
  let uid = '';
  let resourceVersion = '';
  let labelsStart = -1;
  let labelsEnd = -1;
  for (let at = reader.end; reader.next(); at = reader.end) {
    if (reader.field === 1) name = reader.text();
    else if (reader.field === 3) namespace = intern(reader.text());
    else if (reader.field === 5) uid = reader.text();
    else if (reader.field === 6) resourceVersion = reader.text();
    else if (reader.field === 11) {
      if (labelsStart < 0) labelsStart = at;
      labelsEnd = reader.end;
    } else other?.(reader);
  }
  return { name, namespace, uid, resourceVersion, labels: labelsFromProtobuf(reader.bytes, labelsStart, labelsEnd) };
}

/** Full metadata, for which `lastWritersOf` has an answer. */
export function attributedMetadataFromJson(value: unknown): Metadata {
  return noteLastWriters(fullMetadataFromJson(value), lastWritersFromJson(value));
}

export function attributedMetadataFromProtobuf(reader: ProtobufReader): Metadata {
  let writers: LastWriters | undefined;
  const metadata = fullMetadataFromProtobuf(reader, (entry) => (writers = withProtobufEntry(writers, entry)));
  return noteLastWriters(metadata, writers);
}

export function fullMetadataFromProtobuf(
  reader: ProtobufReader,
  onManagedFields?: (entry: ProtobufReader) => void,
): Metadata {
  const extras: Extras = {
    generateName: '',
    generation: undefined,
    created: undefined,
    deleted: undefined,
    annotations: [],
    owners: [],
    finalizers: [],
  };
  const common = commonMetadataFromProtobuf(reader, ({ field }) => {
    if (field === 2) extras.generateName = reader.text();
    else if (field === 7) extras.generation = reader.integer();
    else if (field === 8) extras.created = reader.seconds();
    else if (field === 9) extras.deleted = reader.seconds();
    else if (field === 12) extras.annotations.push(reader.entry());
    else if (field === 13) extras.owners.push(ownerFromProtobuf(reader.message()));
    else if (field === 14) extras.finalizers.push(reader.text());
    else if (field === 17) onManagedFields?.(reader.message());
  });
  return withExtras(common, extras);
}

/** Compares the common fields, less resourceVersion. */
export function sameCommonMetadata(a: Metadata, b: Metadata): boolean {
  return a.uid === b.uid && a.name === b.name && a.namespace === b.namespace && sameLabels(a.labels, b.labels);
}

function withExtras(metadata: Draft<Metadata>, extras: Extras): Metadata {
  if (extras.generateName !== '') metadata.generateName = extras.generateName;
  if (extras.generation) metadata.generation = extras.generation;
  if (extras.created !== undefined) metadata.creationTimestamp = timestamp(extras.created * 1000);
  if (extras.deleted !== undefined) metadata.deletionTimestamp = timestamp(extras.deleted * 1000);
  if (extras.annotations.length > 0) metadata.annotations = Object.fromEntries(extras.annotations);
  // A list grown by `push` has spare room, which `slice` sheds.
  if (extras.owners.length > 0) metadata.ownerReferences = extras.owners.slice();
  if (extras.finalizers.length > 0) metadata.finalizers = extras.finalizers.slice();
  return metadata;
}

function ownerFromJson(fields: json.Fields): OwnerReference {
  const owner: Draft<OwnerReference> = {
    apiVersion: intern(json.text(fields.apiVersion, "an owner's apiVersion")),
    kind: intern(json.text(fields.kind, "an owner's kind")),
    name: json.text(fields.name, "an owner's name"),
    uid: json.text(fields.uid, "an owner's uid"),
  };
  const controller = json.flag(fields.controller, "an owner's controller");
  const blocks = json.flag(fields.blockOwnerDeletion, "an owner's blockOwnerDeletion");
  if (controller !== undefined) owner.controller = controller;
  if (blocks !== undefined) owner.blockOwnerDeletion = blocks;
  return owner;
}

function ownerFromProtobuf(reader: ProtobufReader): OwnerReference {
  const owner: Draft<OwnerReference> = { apiVersion: '', kind: '', name: '', uid: '' };
  while (reader.next()) {
    if (reader.field === 1) owner.kind = intern(reader.text());
    else if (reader.field === 3) owner.name = reader.text();
    else if (reader.field === 4) owner.uid = reader.text();
    else if (reader.field === 5) owner.apiVersion = intern(reader.text());
    else if (reader.field === 6) owner.controller = reader.flag();
    else if (reader.field === 7) owner.blockOwnerDeletion = reader.flag();
  }
  return owner;
}
