import { isRecord } from '../../base/json.ts';
import type { Schema } from '../../kube/kind.ts';
import type { SchemaNode } from '../../kube/admission/schema-node.ts';
import { boolean, integer, integerOrString, type Shape, string } from '../../kube/admission/shape.ts';
import { StatusError } from '../../kube/admission/status-error.ts';

/** Checks and defaults a custom resource as the server would by its schema, CEL rules aside. */
export function schemaShape(schema: Schema): Shape {
  return (value, path) => conform(value, schema as SchemaNode, path);
}

function demand(holds: boolean, path: string, what: string): asserts holds {
  if (!holds) throw StatusError.badRequest(`${path} must be ${what}`);
}

function bound(size: number, least: number | undefined, most: number | undefined, path: string, unit = ''): void {
  demand(size >= (least ?? size), path, `at least ${least}${unit}`);
  demand(size <= (most ?? size), path, `at most ${most}${unit}`);
}

function conform(value: unknown, schema: SchemaNode, path: string): unknown {
  if (value === null && schema.nullable) return null;
  if (schema.type === 'object') return conformObject(value, schema, path);
  if (schema.type === 'boolean') return boolean(value, path);
  if (schema.type === 'array') {
    demand(Array.isArray(value), path, 'a list');
    bound(value.length, schema.minItems, schema.maxItems, path, ' long');
    return value.map((item, at) => conform(item, schema.items ?? {}, `${path}[${at}]`));
  }
  if (schema['x-kubernetes-int-or-string']) integerOrString(value, path);
  if (schema.type === 'integer') integer(value, path);
  if (schema.type === 'string') string(value, path);
  demand(schema.enum?.includes(value) ?? true, path, `one of ${schema.enum?.join(', ')}`);
  if (typeof value === 'number') bound(value, schema.minimum, schema.maximum, path);
  if (typeof value === 'string') {
    bound(value.length, schema.minLength, schema.maxLength, path, ' long');
    demand(new RegExp(schema.pattern ?? '').test(value), path, `of the form ${schema.pattern}`);
  }
  return value;
}

function conformObject(value: unknown, schema: SchemaNode, path: string): unknown {
  demand(isRecord(value), path, 'an object');
  const { properties = {}, additionalProperties, required = [] } = schema;
  const within = (key: string): string => (path ? `${path}.${key}` : key);
  const result = new Map<string, unknown>();
  for (const [key, given] of Object.entries(value)) {
    const field = Object.hasOwn(properties, key) ? properties[key] : additionalProperties;
    if (given === undefined || (given === null && !field?.nullable)) continue;
    const isClosed = schema.properties !== undefined && !schema['x-kubernetes-preserve-unknown-fields'];
    // kubectl refuses these too. A misspelt field in a spec would otherwise give a wrong answer with no sign of it.
    const isTypo = !field && isClosed && /^spec\b/.test(path);
    demand(!isTypo, within(key), `one of the fields ${Object.keys(properties).join(', ')}`);
    result.set(key, field ? conform(given, field, within(key)) : given);
  }
  for (const [key, field] of Object.entries(properties)) {
    if (!result.has(key) && field.default !== undefined) result.set(key, field.default);
  }
  for (const key of required) demand(result.has(key), within(key), 'given');
  bound(result.size, schema.minProperties, schema.maxProperties, path, ' in size');
  return Object.fromEntries(result);
}
