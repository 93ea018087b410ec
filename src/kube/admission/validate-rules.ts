import { Environment, type ParseResult } from '@marcbachmann/cel-js';
import { asError } from '../../base/as-error.ts';
import { isRecord, sameJson } from '../../base/json.ts';
import type { FieldErrors } from './field-errors.ts';
import { fieldOf, listKeyOf, pathTo, type SchemaNode, type ValidationRule } from './schema-node.ts';

const environment = new Environment({ enableOptionalTypes: true })
  .registerVariable('self', 'dyn')
  .registerVariable('oldSelf', 'dyn');
const programs = new Map<string, ParseResult | undefined>();

/** Holds a value that fits its schema to the schema's CEL rules. `old` is the stored value at the same place. */
export function validateRules(
  errors: FieldErrors,
  schema: SchemaNode,
  value: unknown,
  old: unknown,
  path: string,
): void {
  // As on the server, a value that an update leaves alone passes.
  if (value === null || sameJson(value, old)) return;
  for (const rule of schema['x-kubernetes-validations'] ?? []) {
    const program = programOf(rule);
    if (!program || (/\boldSelf\b/.test(rule.rule) && (old === undefined || old === null))) continue;
    try {
      if (program({ self: toCel(schema, value), oldSelf: toCel(schema, old) }) === true) continue;
      errors.invalid(path + (rule.fieldPath ?? ''), schema.type, rule.message ?? `failed rule: ${rule.rule}`);
    } catch (thrown) {
      errors.invalid(path, schema.type, `${firstLine(thrown)} evaluating rule: ${rule.message ?? rule.rule}`);
    }
  }
  if (Array.isArray(value)) {
    for (const [at, item] of value.entries()) {
      const key = listKeyOf(schema, item);
      const before = key && Array.isArray(old) ? old.find((each) => listKeyOf(schema, each) === key) : undefined;
      validateRules(errors, schema.items ?? {}, item, before, `${path}[${at}]`);
    }
  } else if (isRecord(value)) {
    for (const [key, each] of Object.entries(value)) {
      validateRules(errors, fieldOf(schema, key) ?? {}, each, isRecord(old) ? old[key] : undefined, pathTo(path, key));
    }
  }
}

/** Undefined, after one warning, for a rule that needs what Kubernetes adds to CEL, such as `quantity`. */
function programOf({ rule, optionalOldSelf }: ValidationRule): ParseResult | undefined {
  if (programs.has(rule)) return programs.get(rule);
  const fault = optionalOldSelf ? 'it has optionalOldSelf' : environment.check(rule).error;
  if (fault) process.emitWarning(`only a real API server can check the rule "${rule}": ${firstLine(fault)}`);
  return programs.set(rule, fault ? undefined : environment.parse(rule)).get(rule);
}

function firstLine(thrown: unknown): string {
  return asError(thrown).message.split('\n', 1).join();
}

function toCel(schema: SchemaNode, value: unknown): unknown {
  if (Array.isArray(value)) return value.map((item) => toCel(schema.items ?? {}, item));
  if (typeof value === 'string') return schema.format?.startsWith('date') ? new Date(value) : value;
  if (Number.isInteger(value) && schema.type !== 'number') return BigInt(value as number);
  if (!isRecord(value)) return value;
  const entries = Object.entries(value).flatMap(([key, each]) => {
    const converted = toCel(fieldOf(schema, key) ?? {}, each);
    if (!schema.properties) return [[key, converted]];
    return each === null ? [] : [key, escaped(key)].map((name) => [name, converted]);
  });
  return Object.fromEntries(entries);
}

const ESCAPES: Readonly<Record<string, string>> = { __: 'underscores', '.': 'dot', '-': 'dash', '/': 'slash' };
const RESERVED =
  /^(true|false|null|in|as|break|const|continue|else|for|function|if|import|let|loop|package|namespace|return|var|void|while)$/;

/** How a rule spells a field whose name is no CEL identifier. */
function escaped(key: string): string {
  return RESERVED.test(key) ? `__${key}__` : key.replace(/__|[./-]/g, (found) => `__${ESCAPES[found]}__`);
}
