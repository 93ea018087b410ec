import { NO_LABELS } from '../../base/labels.ts';
import { BoundedCache } from '../bounded-cache.ts';
import type { Labels } from '../kind.ts';
import { intern } from './intern.ts';
import * as json from './json-fields.ts';
import { ProtobufReader } from './protobuf-reader.ts';

const LABELS_FIELD = 11;
const byJson = new BoundedCache<Labels>(2 ** 18);
const byBytes = new BoundedCache<Labels>(2 ** 18);

/** Even a set that is one of a kind, such as a Node's, shares its keys and values. */
export function labelsOf(entries: readonly (readonly [string, string])[]): Labels {
  return Object.fromEntries(entries.map(([key, value]) => [key, intern(value)]));
}

/** Equal sets mostly come out as one object. */
export function labelsFromJson(value: unknown): Labels {
  if (json.isAbsent(value)) return NO_LABELS;
  const entries = json.entries(value, 'metadata.labels');
  const key = JSON.stringify(entries);
  return byJson.get(key) ?? byJson.add(key, labelsOf(entries));
}

/** The labels among the ObjectMeta fields in `bytes[start, end)`. Bytes seen lately are not decoded again. */
export function labelsFromProtobuf(bytes: Buffer, start: number, end: number): Labels {
  if (start >= end) return NO_LABELS;
  const key = bytes.toString('latin1', start, end);
  const known = byBytes.get(key);
  if (known) return known;
  const entries: [string, string][] = [];
  for (const reader = new ProtobufReader(bytes, start, end); reader.seek(LABELS_FIELD); ) entries.push(reader.entry());
  return byBytes.add(key, labelsOf(entries));
}
