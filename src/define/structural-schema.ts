// JSON Schema 2020-12 to the structural schema of a CRD, which gives every field one type.
import { isRecord, sameJson } from '../base/json.ts';
import { FieldErrors } from '../kube/admission/field-errors.ts';
import { type SchemaNode, withDefaults } from '../kube/admission/schema-node.ts';
import { validateSchema } from '../kube/admission/validate-schema.ts';
import { INEXPRESSIBLE } from './standard-schema.ts';

type Json = Readonly<Record<string, unknown>>;

interface Place {
  readonly path: string;
  readonly root: Json;
  /** The references that lead here. */
  readonly through: readonly string[];
}

const KEPT =
  /^(type|title|description|default|enum|required|nullable|multipleOf|(min|max)(imum|Length|Items|Properties)|x-kubernetes-.*)$/;
/** They check nothing. */
const DROPPED = /^(\$schema|\$defs|\$?id|\$comment|readOnly|writeOnly|deprecated|examples?|content\w+)$/;
/** The formats that the API server knows. */
const FORMATS =
  /^(uri|email|hostname|ipv[46]|cidr|mac|uuid[345]?|byte|password|date|date-time|duration|int(32|64)|float|double|k8s-(short|long)-name)$/;
/** What RE2, the server's engine, lacks: look-around, back-references, and some escapes. */
const BEYOND_RE2 = /(?<!\\)(\\\\)*(\(\?<?[=!]|\\[1-9kuc]|\[\^\])/;
const ANYTHING: SchemaNode = { 'x-kubernetes-preserve-unknown-fields': true };

/** Throws a TypeError that names the field which no CRD can express. */
export function structuralSchema(root: Json, path: string): SchemaNode {
  return convert(root, { path, root, through: [] });
}

function refuse({ path }: Place, why: string): never {
  throw new TypeError(`no CRD can express ${path}: ${why}`);
}

function within(place: Place, step: string): Place {
  return { ...place, path: place.path + step };
}

function convert(given: unknown, place: Place): SchemaNode {
  const json = given === true ? {} : given;
  if (!isRecord(json)) refuse(place, 'it allows no value');
  if (typeof json[INEXPRESSIBLE] === 'string') refuse(place, json[INEXPRESSIBLE]);
  const { $ref, anyOf, oneOf = anyOf, ...own } = json;
  if (typeof $ref === 'string') {
    if ($ref === '#' || place.through.includes($ref)) refuse(place, 'it contains itself');
    const target = (place.root.$defs as Json | undefined)?.[$ref.replace('#/$defs/', '')];
    if (!isRecord(target)) refuse(place, `it refers to ${$ref}`);
    return convert({ ...target, ...own }, { ...place, through: [...place.through, $ref] });
  }
  const { type, ...untyped } = own;
  const variants = Array.isArray(type) ? type.map((each: unknown) => ({ type: each })) : oneOf;
  const node = Array.isArray(variants) ? union(variants, untyped, place) : single(own, place);
  if (node.default === undefined || node.default === null) return node;

  const [errors, filled] = [new FieldErrors(), withDefaults(node, undefined)];
  validateSchema(errors, node, filled, place.path);
  const [cause] = errors.causes;
  if (cause) refuse(place, `its default does not fit: ${cause.field}: ${cause.message}`);
  return { ...node, default: filled };
}

function single(json: Json, place: Place): SchemaNode {
  const { properties, additionalProperties, propertyNames, items, format, pattern, allOf, ...scalar } = json;
  const { const: only, exclusiveMinimum: above, exclusiveMaximum: below, ...rest } = scalar;
  if ('prefixItems' in rest) refuse(place, "a list's items have one schema; use an array or an object, not a tuple");
  if (rest.type === 'null') refuse(place, 'it is always null');
  const unknown = Object.keys(rest).find((key) => !KEPT.test(key) && !DROPPED.test(key));
  if (unknown) refuse(place, `a CRD has no "${unknown}"`);

  const node: SchemaNode = {
    ...Object.fromEntries(Object.entries(rest).filter(([key]) => KEPT.test(key))),
    ...(only !== undefined && { enum: [only] }),
    ...(typeof above === 'number' && { minimum: above, exclusiveMinimum: true }),
    ...(typeof below === 'number' && { maximum: below, exclusiveMaximum: true }),
    ...textRules(format, [pattern === undefined ? [] : { pattern }, allOf ?? []].flat() as Json[], place),
  };
  if (node.type === 'array') return { ...node, items: convert(items ?? true, within(place, '[*]')) };
  if (node.type === 'object') return { ...node, ...fields({ properties, additionalProperties, propertyNames }, place) };
  if (node.type || node['x-kubernetes-int-or-string']) return node;
  return node.enum ? refuse(place, 'its values have several types') : { ...node, ...ANYTHING };
}

function textRules(format: unknown, parts: readonly Json[], place: Place): SchemaNode {
  if (parts.some((part) => Object.keys(part).join() !== 'pattern')) refuse(place, 'it is an intersection');
  const patterns = parts.map(({ pattern }) => String(pattern));
  // zod's pattern for a host name looks ahead, and the format says the same.
  const [pattern, ...more] = patterns.filter((each) => !(format === 'hostname' && BEYOND_RE2.test(each)));
  const beyond = [pattern ?? '', ...more].find((each) => BEYOND_RE2.test(each));
  if (beyond) refuse(place, `the API server's RE2 has no look-around, back-reference or \\u, as in ${beyond}`);
  const isKnown = typeof format === 'string' && FORMATS.test(format);
  if (typeof format === 'string' && !isKnown && !pattern) refuse(place, `the API server has no format "${format}"`);
  return {
    // Beside a pattern, only a time's format adds something: its type in CEL.
    ...(isKnown && (!pattern || /^(date|hostname)/.test(format)) && { format }),
    ...(pattern && { pattern }),
    ...(more.length > 0 && { allOf: more.map((each) => ({ pattern: each })) }),
  };
}

function fields({ properties = {}, additionalProperties = false, propertyNames = {} }: Json, place: Place): SchemaNode {
  const { type: _, enum: names, ...keyRules } = propertyNames as Json;
  if (Object.keys(keyRules).length > 0) refuse(place, "a map's keys cannot have a schema; give a CEL rule");
  const [named, others] = Array.isArray(names)
    ? [names.map((name: string) => [name, additionalProperties] as const), false]
    : [Object.entries(properties as Json), additionalProperties];
  const converted = named.map(([key, field]) => [key, convert(field, within(place, `.${key}`))]);
  const known: SchemaNode = converted.length > 0 ? { properties: Object.fromEntries(converted) } : {};
  if (others === false) return known;
  const entry = convert(others, within(place, '[*]'));
  if (sameJson(entry, ANYTHING)) return { ...known, ...ANYTHING };
  if (known.properties) refuse(place, 'an object has either named fields or entries of one schema, not both');
  return { additionalProperties: entry };
}

/** `shared` holds the keywords that stand beside the variants. */
function union(all: readonly unknown[], shared: Json, place: Place): SchemaNode {
  const given = all.filter((variant) => !isRecord(variant) || variant.type !== 'null');
  const nullable = given.length < all.length && { nullable: true };
  if (given.length === 1) return convert({ ...(given[0] as Json), ...shared, ...nullable }, place);
  const { 'x-kubernetes-preserve-unknown-fields': _, ...beside } = single(shared, place);
  const variants = given.map((variant) => convert(variant, place));
  const types = [...new Set(variants.map(({ type }) => type ?? 'any'))].sort();
  const merged = types.join() === 'object' ? objectUnion(variants, place) : scalarUnion(variants);
  return merged
    ? { ...merged, ...beside, ...nullable }
    : refuse(place, `a field has one type, or is an integer or a string; this is a union of ${types.join(' and ')}`);
}

function scalarUnion(variants: readonly SchemaNode[]): SchemaNode | undefined {
  const [first, second] = variants;
  if (variants.every((variant) => sameJson(variant, first))) return first;
  if (variants.every((variant) => variant.enum && variant.type === first?.type)) {
    return { type: first?.type, enum: [...new Set(variants.flatMap((variant) => variant.enum))] };
  }
  const types = variants.map(({ type }) => String(type)).sort();
  if (types.join() !== 'integer,string' || first?.enum || second?.enum) return undefined;
  // A bound applies only to a number, and a pattern only to a string.
  const { type: _, ...rules } = { ...first, ...second };
  return { ...rules, 'x-kubernetes-int-or-string': true };
}

/** The object has the fields of all variants, and each variant says which it needs and which values mark it. */
function objectUnion(variants: readonly SchemaNode[], place: Place): SchemaNode {
  if (variants.some((variant) => !variant.properties || variant.anyOf || variant['x-kubernetes-validations'])) {
    refuse(place, "a union's variants can only be plain objects, with no rules of their own");
  }
  const keys = [...new Set(variants.flatMap(({ properties = {} }) => Object.keys(properties)))];
  const merged = keys.map((key) => {
    const versions = variants.flatMap(({ properties }) => properties?.[key] ?? []);
    const hasDefault = versions.some((version) => version.default !== undefined);
    const isCommon = versions.length === variants.length && versions.every((each) => sameJson(each, versions[0]));
    if (hasDefault && !isCommon) refuse(within(place, `.${key}`), "a default would apply to all of a union's variants");
    return [key, scalarUnion(versions) ?? refuse(within(place, `.${key}`), "it differs between a union's variants")];
  });
  const anyOf = variants.map(({ required, properties = {} }) => {
    const marks = Object.entries(properties).flatMap(([key, field]) =>
      field.enum ? [[key, { enum: field.enum }]] : [],
    );
    return { ...(required && { required }), properties: Object.fromEntries(marks) };
  });
  const isOpen = variants.some((variant) => variant['x-kubernetes-preserve-unknown-fields']);
  return { type: 'object', properties: Object.fromEntries(merged), anyOf, ...(isOpen && ANYTHING) };
}
