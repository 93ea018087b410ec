import type { Labels, Manifest, OwnerReference } from '../kind.ts';
import { ProtobufWriter } from './protobuf-writer.ts';

const MAGIC = Buffer.from('k8s\0').readUInt32LE();

/** A request body in protobuf: the object in its envelope. */
export function encodeObject<T extends Manifest>(
  object: T,
  write: (object: T, writer: ProtobufWriter) => void,
): Buffer {
  const writer = new ProtobufWriter(Buffer.allocUnsafe(2048));
  writer.writeFixed32(MAGIC);
  writer.message(1, writePair, [object.apiVersion, object.kind]);
  writer.message(2, write, object);
  const { buffer, byteOffset, length } = writer.finish();
  return Buffer.from(buffer, byteOffset, length);
}

/** The fields that `Metadata` names. */
export function writeMetadata(metadata: Manifest['metadata'], writer: ProtobufWriter): void {
  writer.text(1, metadata.name);
  writer.text(2, metadata.generateName);
  writer.text(3, metadata.namespace);
  writer.text(5, metadata.uid);
  writer.text(6, metadata.resourceVersion);
  writer.integer(7, metadata.generation);
  writer.message(8, writeTime, metadata.creationTimestamp);
  writer.message(9, writeTime, metadata.deletionTimestamp);
  for (const entry of entriesOf(metadata.labels)) writer.message(11, writePair, entry);
  for (const entry of entriesOf(metadata.annotations)) writer.message(12, writePair, entry);
  for (const owner of metadata.ownerReferences ?? []) writer.message(13, writeOwner, owner);
  writer.texts(14, metadata.finalizers);
}

function writeOwner(owner: OwnerReference, writer: ProtobufWriter): void {
  writer.text(1, owner.kind);
  writer.text(3, owner.name);
  writer.text(4, owner.uid);
  writer.text(5, owner.apiVersion);
  writer.flag(6, owner.controller);
  writer.flag(7, owner.blockOwnerDeletion);
}

function writeTime(time: string, writer: ProtobufWriter): void {
  writer.integer(1, Math.floor(Date.parse(time) / 1000));
}

function writePair([first, second]: readonly string[], writer: ProtobufWriter): void {
  writer.text(1, first);
  writer.text(2, second);
}

function entriesOf(map: Labels = {}): [string, string][] {
  return Object.entries(map).filter(([, value]) => value !== undefined);
}
