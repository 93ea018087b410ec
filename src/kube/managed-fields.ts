import { isRecord } from '../base/json.ts';
import { FIELD_MANAGER } from './api-client.ts';
import type { Metadata } from './kind.ts';
import { intern } from './wire/intern.ts';

/** What is kept of an object's managedFields, as JSON text, which is small and is read only for a merge. */
interface Kept {
  readonly listKeys: string;
  readonly ours: string | undefined;
}

/** Beside the views rather than in them, as a view is also a manifest to write. */
const byMetadata = new WeakMap<Metadata, Kept>();
/** No schema goes deeper, and anyone who may write an object may write its managedFields. */
const DEEPEST = 32;

/** An entry that cannot be read is passed over. */
export function keepManagedFields(metadata: Metadata, managedFields: unknown): void {
  if (!Array.isArray(managedFields)) return;
  const entries = managedFields.filter(isRecord).filter(({ subresource }) => !subresource);
  const listKeys = new Map<string, string[]>();
  for (const { fieldsV1 } of entries) findKeys(fieldsV1, [], listKeys);
  const ours = entries.find(({ manager }) => manager === FIELD_MANAGER)?.fieldsV1;
  if (listKeys.size === 0 && !ours) return;
  byMetadata.set(metadata, { listKeys: intern(JSON.stringify([...listKeys])), ours: JSON.stringify(ours) });
}

/** The key fields of the object's keyed lists, by paths such as `spec.containers.env`. */
export function listKeysOf(metadata: Metadata): Map<string, readonly string[]> {
  return new Map(JSON.parse(byMetadata.get(metadata)?.listKeys ?? '[]'));
}

/** The `fieldsV1` of troupe's own writes, the server's defaults for them included. Undefined if the server names none. */
export function managedByUs(metadata: Metadata): unknown {
  const ours = byMetadata.get(metadata)?.ours;
  return ours && JSON.parse(ours);
}

/** The key fields and their values, if the name in a `fieldsV1` is that of a list's item. */
export function itemKeyIn(name: string): Record<string, unknown> | undefined {
  try {
    const key: unknown = name.startsWith('k:') && JSON.parse(name.slice(2));
    return isRecord(key) ? key : undefined;
  } catch {
    return undefined;
  }
}

function findKeys(fields: unknown, path: readonly string[], found: Map<string, string[]>, depth = 0): void {
  if (!isRecord(fields) || depth > DEEPEST) return;
  for (const name in fields) {
    const key = itemKeyIn(name);
    if (key) found.set(path.join('.'), Object.keys(key));
    if (key || name.startsWith('f:')) findKeys(fields[name], key ? path : [...path, name.slice(2)], found, depth + 1);
  }
}
