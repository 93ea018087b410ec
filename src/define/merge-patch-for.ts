import { createHash } from 'node:crypto';
import { isRecord } from '../base/json.ts';

/** The fields that were set, without their values: a tree of keys, in which a list is a digest of its items' fields. */
export type Fields = 0 | string | { readonly [key: string]: Fields };

export function fieldsOf(value: unknown): Fields {
  if (Array.isArray(value)) {
    const distinct = new Set(value.map((item) => JSON.stringify(fieldsOf(item))));
    const outline = value.length > 1 && distinct.size > 1 ? value.map(fieldsOf) : [...distinct];
    return createHash('sha256').update(JSON.stringify(outline)).digest('base64url').slice(0, 8);
  }
  if (!isRecord(value)) return 0;
  const keys = Object.keys(value).sort();
  return Object.fromEntries(keys.map((key) => [key, fieldsOf(value[key])]));
}

/**
 * The merge patch that makes `live` hold `wanted` and lose the fields that were `set` before and are wanted no more;
 * undefined if there is nothing to do. Other fields, be they server defaults or another party's, do not count.
 */
export function mergePatchFor(wanted: unknown, live: unknown, set?: Fields): unknown {
  if (!isRecord(wanted) || !isRecord(live)) {
    const lostField = Array.isArray(wanted) && set !== undefined && set !== fieldsOf(wanted);
    return holds(live, wanted) && !lostField ? undefined : wanted;
  }
  const before = isRecord(set) ? set : {};
  const patch = new Map<string, unknown>();
  for (const [key, inner] of Object.entries(before)) {
    if (Object.hasOwn(wanted, key) || !Object.hasOwn(live, key)) continue;
    // Of a map, only our own keys go.
    const change = isRecord(inner) && isRecord(live[key]) ? withoutFields(live[key], inner) : null;
    if (change !== undefined) patch.set(key, change);
  }
  for (const [key, value] of Object.entries(wanted)) {
    const change = mergePatchFor(value, own(live, key), own(before, key) as Fields | undefined);
    if (change !== undefined) patch.set(key, change);
  }
  return patch.size > 0 ? Object.fromEntries(patch) : undefined;
}

function withoutFields(live: Record<string, unknown>, set: Fields & object): unknown {
  return Object.keys(live).every((key) => Object.hasOwn(set, key)) ? null : mergePatchFor({}, live, set);
}

/** An empty list or map equals a missing one, as the server leaves those out. */
function holds(live: unknown, wanted: unknown): boolean {
  if (Array.isArray(wanted)) {
    const items = live ?? [];
    return Array.isArray(items) && items.length === wanted.length && wanted.every((item, at) => holds(items[at], item));
  }
  if (!isRecord(wanted)) return live === wanted || (live === undefined && wanted === null);
  const fields = live ?? {};
  return isRecord(fields) && Object.entries(wanted).every(([key, value]) => holds(own(fields, key), value));
}

function own(record: Record<string, unknown>, key: string): unknown {
  return Object.hasOwn(record, key) ? record[key] : undefined;
}
