import { isRecord, sameJson } from '../../base/json.ts';

export type Json = Readonly<Record<string, unknown>>;

/** Whether `live` has all that is wanted. An empty list or map equals a missing one, as the server leaves those out. */
export function holds(live: unknown, wanted: unknown): boolean {
  if (Array.isArray(wanted)) {
    const items = live ?? [];
    return Array.isArray(items) && items.length === wanted.length && wanted.every((item, at) => holds(items[at], item));
  }
  if (!isRecord(wanted)) return live === wanted || (live === undefined && wanted === null);
  const fields = live ?? {};
  return isRecord(fields) && Object.entries(wanted).every(([key, value]) => holds(own(fields, key), value));
}

export function own<T>(record: Readonly<Record<string, T>> | undefined, key: string): T | undefined {
  return record && Object.hasOwn(record, key) ? record[key] : undefined;
}

/** The record with these fields in place of its own. Undefined removes one. */
export function withFields(record: Json, fields: Iterable<readonly [string, unknown]>): Json {
  return Object.fromEntries([...new Map([...Object.entries(record), ...fields])].filter(([, it]) => it !== undefined));
}

/** The merge patch that turns one into the other; undefined if they are equal. */
export function patchBetween(before: unknown, after: unknown): unknown {
  if (!isRecord(before) || !isRecord(after)) return sameJson(before, after) ? undefined : (after ?? null);
  const changes = Object.keys({ ...before, ...after })
    .map((key) => [key, patchBetween(own(before, key), own(after, key))])
    .filter(([, change]) => change !== undefined);
  return changes.length > 0 ? Object.fromEntries(changes) : undefined;
}

/** Undefined for what is not JSON, as an annotation that someone has edited may be. */
export function parsed(text: string | undefined): unknown {
  try {
    return text === undefined ? undefined : JSON.parse(text);
  } catch {
    return undefined;
  }
}
