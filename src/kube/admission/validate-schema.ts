import { isRecord, sameJson } from '../../base/json.ts';
import { isDnsSubdomain } from '../../base/label-selector.ts';
import { FieldErrors } from './field-errors.ts';
import { fieldOf, listKeyOf, pathTo, type SchemaNode } from './schema-node.ts';

const TYPES: Readonly<Record<string, (value: unknown) => boolean>> = {
  object: isRecord,
  array: Array.isArray,
  integer: Number.isInteger,
  number: (value) => typeof value === 'number',
  string: (value) => typeof value === 'string',
  boolean: (value) => typeof value === 'boolean',
  'integer or string': (value) => Number.isInteger(value) || typeof value === 'string',
};

/** Those that a schema library gives with no pattern that says the same. */
const FORMATS: Readonly<Record<string, (text: string) => boolean>> = {
  'date-time': (text) => /^\d{4}-\d\d-\d\dT/i.test(text) && !Number.isNaN(Date.parse(text)),
  hostname: (text) => isDnsSubdomain(text.toLowerCase()),
  uri: (text) => text.startsWith('/') || URL.canParse(text),
};

/** Holds a defaulted value to a structural schema, CEL rules aside. Unknown fields are refused, as in a strict write. */
export function validateSchema(errors: FieldErrors, schema: SchemaNode, value: unknown, path: string): void {
  if (value === null && schema.nullable) return;
  const type = schema['x-kubernetes-int-or-string'] ? 'integer or string' : schema.type;
  if (type && !TYPES[type]?.(value)) return errors.invalid(path, value, `must be of type ${type}`);
  const need = (holds: boolean, what: string): void =>
    holds ? undefined : errors.invalid(path, value, `must ${what}`);
  const bound = (size: number, unit: string, least = size, most = size): void => {
    need(size >= least, `have at least ${least} ${unit}`);
    need(size <= most, `have at most ${most} ${unit}`);
  };

  if (schema.enum) {
    const choices = schema.enum.map((each) => JSON.stringify(each)).join(', ');
    need(schema.enum.some(sameJson.bind(undefined, value)), `be one of ${choices}`);
  }
  for (const part of schema.allOf ?? []) validateSchema(errors, part, value, path);
  need(schema.anyOf?.some((part) => fits(part, value)) ?? true, 'fit one of the variants of its union');

  if (typeof value === 'number') {
    const { minimum = -Infinity, maximum = Infinity, exclusiveMinimum: above, exclusiveMaximum: below } = schema;
    need(above ? value > minimum : value >= minimum, `be ${above ? 'above' : 'at least'} ${minimum}`);
    need(below ? value < maximum : value <= maximum, `be ${below ? 'below' : 'at most'} ${maximum}`);
    const times = schema.multipleOf ? value / schema.multipleOf : 0;
    need(Math.abs(times - Math.round(times)) < 1e-9, `be a multiple of ${schema.multipleOf}`);
  } else if (typeof value === 'string') {
    bound(Array.from(value).length, 'characters', schema.minLength, schema.maxLength);
    const { pattern = '', format = '' } = schema;
    need(new RegExp(pattern, /\\p\{/i.test(pattern) ? 'u' : '').test(value), `match ${pattern}`);
    need(FORMATS[format]?.(value) ?? true, `be a ${format}`);
  } else if (Array.isArray(value)) {
    bound(value.length, 'items', schema.minItems, schema.maxItems);
    validateItems(errors, schema, value, path);
  } else if (isRecord(value)) {
    bound(Object.keys(value).length, 'entries', schema.minProperties, schema.maxProperties);
    validateFields(errors, schema, value, path);
  }
}

function fits(schema: SchemaNode, value: unknown): boolean {
  const errors = new FieldErrors();
  validateSchema(errors, schema, value, '');
  return errors.causes.length === 0;
}

function validateItems(errors: FieldErrors, schema: SchemaNode, items: readonly unknown[], path: string): void {
  const seen = new Set<string>();
  for (const [at, item] of items.entries()) {
    validateSchema(errors, schema.items ?? {}, item, `${path}[${at}]`);
    const key = schema['x-kubernetes-list-type'] === 'set' ? JSON.stringify(item) : listKeyOf(schema, item);
    if (key !== undefined) errors.unique(`${path}[${at}]`, key, seen);
  }
}

function validateFields(errors: FieldErrors, schema: SchemaNode, fields: object, path: string): void {
  const isClosed = schema.type === 'object' && !schema['x-kubernetes-preserve-unknown-fields'];
  for (const key of schema.required ?? []) if (!Object.hasOwn(fields, key)) errors.required(pathTo(path, key));
  for (const [key, value] of Object.entries(fields)) {
    const [field, within] = [fieldOf(schema, key), pathTo(path, key)];
    // The root's metadata has rules of its own.
    if (within === 'metadata') continue;
    if (field) validateSchema(errors, field, value, within);
    else if (isClosed) errors.forbidden(within, 'unknown field');
  }
}
