import type { Labels, Manifest } from '../kind.ts';
import { ProtobufWriter } from './protobuf-writer.ts';

const MAGIC = Buffer.from('k8s\0');

/** A request body in protobuf: the envelope, the fields that `Metadata` names, and those that `writeRest` adds. */
export function encodeObject(
  { apiVersion, kind, metadata }: Manifest,
  writeRest: (writer: ProtobufWriter) => void,
): Buffer {
  const writer = new ProtobufWriter();
  writer.raw(MAGIC);
  const type = writer.begin(1);
  writer.text(1, apiVersion);
  writer.text(2, kind);
  writer.finish(type);
  const object = writer.begin(2);
  writeMetadata(writer, metadata);
  writeRest(writer);
  writer.finish(object);
  return writer.bytes;
}

function writeMetadata(writer: ProtobufWriter, metadata: Manifest['metadata']): void {
  const start = writer.begin(1);
  writer.text(1, metadata.name);
  writer.text(2, metadata.generateName);
  writer.text(3, metadata.namespace);
  writer.text(5, metadata.uid);
  writer.text(6, metadata.resourceVersion);
  writer.integer(7, metadata.generation);
  writeTime(writer, 8, metadata.creationTimestamp);
  writeTime(writer, 9, metadata.deletionTimestamp);
  writeMap(writer, 11, metadata.labels);
  writeMap(writer, 12, metadata.annotations);
  for (const owner of metadata.ownerReferences ?? []) {
    const reference = writer.begin(13);
    writer.text(1, owner.kind);
    writer.text(3, owner.name);
    writer.text(4, owner.uid);
    writer.text(5, owner.apiVersion);
    writer.flag(6, owner.controller);
    writer.flag(7, owner.blockOwnerDeletion);
    writer.finish(reference);
  }
  writer.texts(14, metadata.finalizers);
  writer.finish(start);
}

function writeTime(writer: ProtobufWriter, field: number, time: string | undefined): void {
  if (time === undefined) return;
  const start = writer.begin(field);
  writer.integer(1, Math.floor(Date.parse(time) / 1000));
  writer.finish(start);
}

function writeMap(writer: ProtobufWriter, field: number, map: Labels = {}): void {
  for (const [key, value] of Object.entries(map)) {
    if (value === undefined) continue;
    const start = writer.begin(field);
    writer.text(1, key);
    writer.text(2, value);
    writer.finish(start);
  }
}
