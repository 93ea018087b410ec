// Decoders of ObjectMeta. "Common" is the five fields of every view; "full" is every field that `Metadata` names.
import { NO_LABELS, sameLabels } from '../../base/labels.ts';
import type { Metadata, OwnerReference } from '../kind.ts';
import type { Draft } from './draft.ts';
import { intern } from './intern.ts';
import * as json from './json-fields.ts';
import { labelsFromJson, labelsFromProtobuf, labelsOf } from './labels.ts';
import type { ProtobufReader } from './protobuf-reader.ts';
import * as pb from './protobuf-types.ts';
import { timestamp } from './timestamp.ts';

export const NO_METADATA: Metadata = Object.freeze({
  name: '',
  namespace: '',
  uid: '',
  resourceVersion: '',
  labels: NO_LABELS,
});

const OWNER = pb.message({
  kind: [1, pb.text],
  name: [3, pb.text],
  uid: [4, pb.text],
  apiVersion: [5, pb.text],
  controller: [6, pb.flag],
  blockOwnerDeletion: [7, pb.flag],
});

/** Of a ManagedFieldsEntry, the set of fields is nearly all of its bytes, and is not read. */
export const METADATA: pb.Message = pb.message({
  name: [1, pb.text],
  namespace: [3, pb.text],
  uid: [5, pb.text],
  resourceVersion: [6, pb.text],
  generation: [7, pb.integer],
  creationTimestamp: [8, pb.time],
  deletionTimestamp: [9, pb.time],
  finalizers: [14, pb.listOf(pb.text)],
  generateName: [2, pb.text],
  labels: [11, pb.mapOf(pb.text)],
  annotations: [12, pb.mapOf(pb.text)],
  ownerReferences: [13, pb.listOf(OWNER)],
  managedFields: [17, pb.listOf(pb.message({ manager: [1, pb.text], time: [4, pb.time] }))],
});

export function commonMetadataFromJson(metadata: json.Fields, labels = labelsFromJson(metadata.labels)): Metadata {
  return {
    name: json.text(metadata.name, 'metadata.name'),
    namespace: intern(json.text(metadata.namespace, 'metadata.namespace')),
    uid: json.text(metadata.uid, 'metadata.uid'),
    resourceVersion: json.text(metadata.resourceVersion, 'metadata.resourceVersion'),
    labels,
  };
}

export function fullMetadataFromJson(value: unknown): Metadata {
  const given = json.fields(value, 'metadata');
  // Unlike Pods, these objects seldom have the same labels.
  const labels = given.labels ? labelsOf(json.entries(given.labels, 'metadata.labels')) : NO_LABELS;
  const metadata: Draft<Metadata> = commonMetadataFromJson(given, labels);
  if (given.generateName) metadata.generateName = json.text(given.generateName, 'metadata.generateName');
  if (given.generation) metadata.generation = json.integer(given.generation, 'metadata.generation');
  for (const field of ['creationTimestamp', 'deletionTimestamp'] as const) {
    const seconds = json.seconds(given[field], `metadata.${field}`);
    if (seconds !== undefined) metadata[field] = timestamp(seconds * 1000);
  }
  const annotations = json.entries(given.annotations, 'metadata.annotations');
  const owners = json.objects(given.ownerReferences, 'metadata.ownerReferences', ownerFromJson);
  const finalizers = json.texts(given.finalizers, 'metadata.finalizers');
  if (annotations.length > 0) metadata.annotations = Object.fromEntries(annotations);
  if (owners.length > 0) metadata.ownerReferences = owners;
  if (finalizers.length > 0) metadata.finalizers = finalizers;
  return metadata;
}

/** By hand, for Pods. `other` is shown each field that is not a common one. */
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

/** Compares the common fields, less resourceVersion. */
export function sameCommonMetadata(a: Metadata, b: Metadata): boolean {
  return a.uid === b.uid && a.name === b.name && a.namespace === b.namespace && sameLabels(a.labels, b.labels);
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
