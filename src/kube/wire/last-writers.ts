import type { Metadata } from '../kind.ts';
import { intern } from './intern.ts';
import * as json from './json-fields.ts';
import { fullMetadataFromJson } from './metadata.ts';

/** The field managers with the latest time in an object's managedFields. That time is in whole seconds, so they can tie. */
export interface LastWriters {
  readonly seconds: number;
  readonly managers: readonly string[];
}

/** A field manager is the name of the binary, and distributions build the stock controllers into their own. */
export const STOCK_FIELD_MANAGERS: readonly string[] = ['kube-controller-manager', 'hyperkube', 'k3s', 'kubelite'];

/** Beside the views rather than in them, as a view is also a manifest to write. */
const byMetadata = new WeakMap<Metadata, LastWriters>();

/** Known only for attributed metadata. */
export function lastWritersOf(metadata: Metadata): LastWriters | undefined {
  return byMetadata.get(metadata);
}

/** Full metadata. Nothing depends on its writers being right, so an entry that cannot be read is passed over. */
export function attributedMetadataFromJson(value: unknown): Metadata {
  const [metadata, { managedFields }] = [fullMetadataFromJson(value), json.fields(value, 'metadata')];
  let last: LastWriters | undefined;
  for (const entry of Array.isArray(managedFields) ? managedFields : []) {
    last = withWriter(last, entry?.manager, Math.floor(new Date(entry?.time ?? Number.NaN).getTime() / 1000));
  }
  return noteLastWriters(metadata, last);
}

/** The last writers after one more entry of managedFields. */
export function withWriter(last: LastWriters | undefined, manager: unknown, seconds: number): LastWriters | undefined {
  if (typeof manager !== 'string' || !(seconds >= (last?.seconds ?? -Infinity))) return last;
  return { seconds, managers: seconds === last?.seconds ? [...last.managers, intern(manager)] : [intern(manager)] };
}

export function noteLastWriters(metadata: Metadata, last: LastWriters | undefined): Metadata {
  if (last) byMetadata.set(metadata, last);
  return metadata;
}
