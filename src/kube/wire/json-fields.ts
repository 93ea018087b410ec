// Typed reads of untrusted JSON. Each takes `null` for absent, and throws a DecodeError that names the field.
import { DecodeError } from './decode-error.ts';

export type Fields = Readonly<Record<string, unknown>>;

const NO_FIELDS: Fields = Object.freeze({});
const NO_ITEMS: readonly never[] = Object.freeze([]);

export function isAbsent(value: unknown): value is null | undefined {
  return value === undefined || value === null;
}

export function mistyped(field: string, expected: string, value: unknown): DecodeError {
  const found = Array.isArray(value) ? 'a list' : typeof value === 'object' ? 'an object' : JSON.stringify(value);
  return new DecodeError(`${field} must be ${expected}, not ${String(found).slice(0, 60)}`);
}

export function fields(value: unknown, field: string): Fields {
  if (isAbsent(value)) return NO_FIELDS;
  if (typeof value !== 'object' || Array.isArray(value)) throw mistyped(field, 'an object', value);
  return value as Fields;
}

export function list(value: unknown, field: string): readonly unknown[] {
  if (isAbsent(value)) return NO_ITEMS;
  if (!Array.isArray(value)) throw mistyped(field, 'a list', value);
  return value;
}

/** Converts each object of a list. */
export function objects<T>(value: unknown, field: string, convert: (item: Fields) => T): T[] {
  return list(value, field).map((item) => convert(fields(item, field)));
}

export function optionalText(value: unknown, field: string): string | undefined {
  if (typeof value === 'string') return value;
  if (isAbsent(value)) return undefined;
  throw mistyped(field, 'a string', value);
}

/** Empty when absent. */
export function text(value: unknown, field: string): string {
  return optionalText(value, field) ?? '';
}

export function texts(value: unknown, field: string): string[] {
  return list(value, field).map((item) => text(item, field));
}

export function integer(value: unknown, field: string): number | undefined {
  if (isAbsent(value)) return undefined;
  if (!Number.isInteger(value)) throw mistyped(field, 'an integer', value);
  return value as number;
}

export function flag(value: unknown, field: string): boolean | undefined {
  if (typeof value === 'boolean') return value;
  if (isAbsent(value)) return undefined;
  throw mistyped(field, 'true or false', value);
}

/** An RFC 3339 string or a Date, in whole epoch seconds. */
export function seconds(value: unknown, field: string): number | undefined {
  if (isAbsent(value)) return undefined;
  const ms = value instanceof Date ? value.getTime() : typeof value === 'string' ? Date.parse(value) : Number.NaN;
  if (Number.isNaN(ms)) throw mistyped(field, 'a timestamp', value);
  return Math.floor(ms / 1000);
}

/** The entries of a map of strings. */
export function entries(value: unknown, field: string): [string, string][] {
  const all = Object.entries(fields(value, field));
  for (const entry of all) {
    if (typeof entry[1] !== 'string') entry[1] = text(entry[1], `${field}[${JSON.stringify(entry[0])}]`);
  }
  return all as [string, string][];
}

/** If a status has several of this type, the first counts. */
export function condition(status: Fields, type: string): Fields | undefined {
  return objects(status.conditions, 'status.conditions', (each) => each).find((each) => each.type === type);
}
