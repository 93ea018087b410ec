import type { Metadata, OwnerReference } from '../kind.ts';
import type { Draft } from './draft.ts';
import { intern } from './intern.ts';
import { type LastWriters, noteLastWriters, withWriter } from './last-writers.ts';
import { commonMetadataFromProtobuf } from './metadata.ts';
import type { ProtobufReader } from './protobuf-reader.ts';
import { timestamp } from './timestamp.ts';

/** What `attributedMetadataFromJson` gives, by hand: it is read twice for every write, in the reply and in the echo. */
export function attributedMetadataFromProtobuf(reader: ProtobufReader): Metadata {
  let [generateName, generation] = ['', 0];
  let created: number | undefined;
  let deleted: number | undefined;
  let writers: LastWriters | undefined;
  const [annotations, owners, finalizers]: [[string, string][], OwnerReference[], string[]] = [[], [], []];
  const metadata: Draft<Metadata> = commonMetadataFromProtobuf(reader, ({ field }) => {
    if (field === 2) generateName = reader.text();
    else if (field === 7) generation = reader.integer();
    else if (field === 8) created = reader.seconds();
    else if (field === 9) deleted = reader.seconds();
    else if (field === 12) annotations.push(reader.entry());
    else if (field === 13) owners.push(ownerOf(reader.message()));
    else if (field === 14) finalizers.push(reader.text());
    else if (field === 17) writers = withEntry(writers, reader.message());
  });
  if (generateName) metadata.generateName = generateName;
  if (generation) metadata.generation = generation;
  if (created !== undefined) metadata.creationTimestamp = timestamp(created * 1000);
  if (deleted !== undefined) metadata.deletionTimestamp = timestamp(deleted * 1000);
  if (annotations.length > 0) metadata.annotations = Object.fromEntries(annotations);
  // An array that has grown keeps room for sixteen more.
  if (owners.length > 0) metadata.ownerReferences = owners.slice();
  if (finalizers.length > 0) metadata.finalizers = finalizers;
  return noteLastWriters(metadata, writers);
}

function ownerOf(reader: ProtobufReader): OwnerReference {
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

function withEntry(writers: LastWriters | undefined, entry: ProtobufReader): LastWriters | undefined {
  const manager = entry.seek(1) ? entry.text() : undefined;
  return withWriter(writers, manager, (entry.seek(4) ? entry.seconds() : undefined) ?? Number.NaN);
}
