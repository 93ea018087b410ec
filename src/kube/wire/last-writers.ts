import type { Metadata } from '../kind.ts';
import { intern } from './intern.ts';
import * as json from './json-fields.ts';
import type { ProtobufReader } from './protobuf-reader.ts';

/** The field managers with the latest time in an object's managedFields. That time is in whole seconds, so they can tie. */
export interface LastWriters {
  readonly seconds: number;
  readonly managers: readonly string[];
}

/** A field manager is the name of the binary, and distributions build the stock controllers into their own. */
export const STOCK_FIELD_MANAGERS: readonly string[] = ['kube-controller-manager', 'hyperkube', 'k3s', 'kubelite'];

/** Beside the views rather than in them, as a view is also a manifest to write. */
const byMetadata = new WeakMap<Metadata, LastWriters>();

/** Known only for views whose decoder has called `noteLastWriters`. */
export function lastWritersOf(metadata: Metadata): LastWriters | undefined {
  return byMetadata.get(metadata);
}

export function noteLastWriters(metadata: Metadata, writers: LastWriters | undefined): Metadata {
  if (writers) byMetadata.set(metadata, writers);
  return metadata;
}

/** Nothing depends on these being right, so an entry that cannot be read is passed over. */
export function lastWritersFromJson(metadata: unknown): LastWriters | undefined {
  const { managedFields } = json.fields(metadata, 'metadata');
  let writers: LastWriters | undefined;
  for (const entry of Array.isArray(managedFields) ? managedFields : []) {
    const seconds = Math.floor(new Date(entry?.time ?? Number.NaN).getTime() / 1000);
    if (typeof entry?.manager === 'string') writers = withEntry(writers, entry.manager, seconds);
  }
  return writers;
}

/** Adds one ManagedFieldsEntry. Its set of fields, which is nearly all of its bytes, is not read. */
export function withProtobufEntry(writers: LastWriters | undefined, entry: ProtobufReader): LastWriters | undefined {
  const manager = entry.seek(1) ? entry.text() : '';
  return entry.seek(4) ? withEntry(writers, manager, entry.seconds() ?? Number.NaN) : writers;
}

function withEntry(writers: LastWriters | undefined, manager: string, seconds: number): LastWriters | undefined {
  if (seconds === writers?.seconds) return { seconds, managers: [...writers.managers, intern(manager)] };
  return seconds > (writers?.seconds ?? -Infinity) ? { seconds, managers: [intern(manager)] } : writers;
}
