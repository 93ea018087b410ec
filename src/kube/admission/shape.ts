import { isRecord } from '../../base/json.ts';
import { StatusError } from './status-error.ts';
import { timestamp } from '../wire/timestamp.ts';

/** Checks the JSON type of a value that is not `null`, and returns its stored form: `undefined` to leave it out. */
export type Shape = (value: unknown, path: string) => unknown;

const TIME = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$/;
const QUANTITY = /^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?$/;

function mismatch(path: string, expected: string): StatusError {
  return StatusError.badRequest(`${path || 'the object'} must be ${expected}`);
}

function scalar(expected: string, fits: (value: unknown) => boolean): Shape {
  return (value, path) => {
    if (!fits(value)) throw mismatch(path, expected);
    return value;
  };
}

function isTime(value: unknown): value is string {
  return typeof value === 'string' && TIME.test(value) && !Number.isNaN(Date.parse(value));
}

export const string = scalar('a string', (value) => typeof value === 'string');
export const boolean = scalar('true or false', (value) => typeof value === 'boolean');
export const integer = scalar('a whole number', Number.isInteger);
export const integerOrString = scalar(
  'a number or a name',
  (value) => Number.isInteger(value) || typeof value === 'string',
);
export const quantity = scalar(
  'a quantity such as 4 or 500m',
  (value) => !Array.isArray(value) && QUANTITY.test(String(value)),
);
export const microTime = scalar(
  'a time with six fractional digits',
  (value) => isTime(value) && /\.\d{6}\D/.test(value),
);

export const time: Shape = (value, path) => {
  if (!isTime(value)) throw mismatch(path, 'an RFC 3339 time');
  return timestamp(Date.parse(value));
};

/** For a field whose zero value means the same as leaving it out. */
export function unlessZero(shape: Shape): Shape {
  return (value, path) => shape(value, path) || undefined;
}

/** A string that is left out when empty. */
export const text = unlessZero(string);

export function listOf(item: Shape): Shape {
  return (value, path) => {
    if (!Array.isArray(value)) throw mismatch(path, 'a list');
    return value.length > 0 ? value.map((each, i) => item(each, `${path}[${i}]`)) : undefined;
  };
}

export function mapOf(item: Shape): Shape {
  return (value, path) => {
    if (!isRecord(value)) throw mismatch(path, 'a map');
    const entries = Object.entries(value).map(([key, each]) => [key, item(each ?? '', `${path}[${key}]`)]);
    return entries.length > 0 ? Object.fromEntries(entries) : undefined;
  };
}

/** Fields that are not named pass as they are. */
export function struct(fields: Readonly<Record<string, Shape>>): Shape {
  const known = Object.entries(fields);
  return (value, path) => {
    if (!isRecord(value)) throw mismatch(path, 'an object');
    const result = { ...value };
    for (const [key, shape] of known) {
      const given = value[key];
      if (given !== undefined) result[key] = given === null ? undefined : shape(given, path ? `${path}.${key}` : key);
    }
    return result;
  };
}

const metadata = struct({
  name: text,
  generateName: text,
  namespace: text,
  uid: text,
  resourceVersion: text,
  labels: mapOf(string),
  annotations: mapOf(string),
  finalizers: listOf(string),
  ownerReferences: listOf(struct({ apiVersion: string, kind: string, name: string, uid: string, controller: boolean })),
});

/** A whole object: the given fields, and those that all kinds have. */
export function objectWith(fields: Readonly<Record<string, Shape>>): Shape {
  return struct({ apiVersion: text, kind: text, metadata, ...fields });
}

export const objectReference = struct({
  apiVersion: text,
  kind: text,
  namespace: text,
  name: text,
  uid: text,
  resourceVersion: text,
  fieldPath: text,
});

export const conditions = listOf(struct({ type: string, status: string, lastTransitionTime: time }));
