import { isRecord } from '../../base/json.ts';

/** A CEL rule, as in a CRD's `x-kubernetes-validations`. One that names `oldSelf` applies to updates only. */
export interface ValidationRule {
  readonly rule: string;
  readonly message?: string;
  readonly messageExpression?: string;
  readonly reason?: 'FieldValueInvalid' | 'FieldValueForbidden' | 'FieldValueRequired' | 'FieldValueDuplicate';
  readonly fieldPath?: string;
  readonly optionalOldSelf?: boolean;
}

/** The keywords of a CRD's structural schema that decide what is stored. */
export type SchemaNode = {
  readonly type?: string;
  readonly format?: string;
  readonly nullable?: boolean;
  readonly default?: unknown;
  readonly enum?: readonly unknown[];
  readonly properties?: Readonly<Record<string, SchemaNode>>;
  readonly additionalProperties?: SchemaNode;
  readonly required?: readonly string[];
  readonly items?: SchemaNode;
  readonly allOf?: readonly SchemaNode[];
  readonly anyOf?: readonly SchemaNode[];
  readonly pattern?: string;
  readonly minimum?: number;
  readonly maximum?: number;
  readonly exclusiveMinimum?: boolean;
  readonly exclusiveMaximum?: boolean;
  readonly multipleOf?: number;
  readonly minLength?: number;
  readonly maxLength?: number;
  readonly minItems?: number;
  readonly maxItems?: number;
  readonly minProperties?: number;
  readonly maxProperties?: number;
  readonly 'x-kubernetes-int-or-string'?: boolean;
  readonly 'x-kubernetes-preserve-unknown-fields'?: boolean;
  readonly 'x-kubernetes-list-type'?: string;
  readonly 'x-kubernetes-list-map-keys'?: readonly string[];
  readonly 'x-kubernetes-validations'?: readonly ValidationRule[];
};

/** The schema of an object's field, or of a map's entry. */
export function fieldOf({ properties = {}, additionalProperties }: SchemaNode, key: string): SchemaNode | undefined {
  return Object.hasOwn(properties, key) ? properties[key] : additionalProperties;
}

export function pathTo(path: string, key: string): string {
  return path ? `${path}.${key}` : key;
}

/** What tells an item from the others of a list of type `map`. */
export function listKeyOf(list: SchemaNode, item: unknown): string | undefined {
  const keys = list['x-kubernetes-list-map-keys'];
  return keys && isRecord(item) ? JSON.stringify(keys.map((key) => item[key])) : undefined;
}

/** The value as the server would store it: with its defaults, and without the nulls that the schema does not allow. */
export function withDefaults(schema: SchemaNode, given: unknown): unknown {
  const value = given === undefined || (given === null && !schema.nullable) ? schema.default : given;
  if (Array.isArray(value)) return value.map((item) => withDefaults(schema.items ?? {}, item) ?? null);
  if (!isRecord(value)) return value;
  const keys = new Set([...Object.keys(value), ...Object.keys(schema.properties ?? {})]);
  const entries = [...keys].map((key) => {
    const [field, own] = [fieldOf(schema, key), Object.hasOwn(value, key) ? value[key] : undefined];
    return [key, field ? withDefaults(field, own) : own] as const;
  });
  return Object.fromEntries(entries.filter(([, each]) => each !== undefined));
}
