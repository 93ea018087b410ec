import { asError } from '../base/as-error.ts';

/** A schema with the Standard Schema and Standard JSON Schema interfaces, as those of zod 4.2 and ArkType have. */
export interface StandardSchema<Output = unknown> {
  readonly '~standard': {
    readonly vendor: string;
    readonly types?: { readonly output: Output } | undefined;
    readonly jsonSchema: {
      input(options: { target: 'draft-2020-12'; libraryOptions?: Record<string, unknown> }): Record<string, unknown>;
    };
  };
}

export type OutputOf<S> = S extends StandardSchema ? NonNullable<S['~standard']['types']>['output'] : unknown;

/** A keyword that says why no CRD can express its schema. */
export const INEXPRESSIBLE = 'x-inexpressible';

/** The JSON Schema of what a user may write. Throws a TypeError that begins with `path`. */
export function jsonSchemaOf(schema: StandardSchema, path: string): Record<string, unknown> {
  const standard = (schema as Partial<StandardSchema> | null)?.['~standard'];
  if (!standard?.jsonSchema) {
    throw new TypeError(`${path} must be a schema that gives Standard JSON Schema, such as z.object() of zod 4.2`);
  }
  const libraryOptions = standard.vendor === 'zod' ? { unrepresentable: 'any', override: markZod } : undefined;
  try {
    return standard.jsonSchema.input({ target: 'draft-2020-12', libraryOptions });
  } catch (cause) {
    throw new TypeError(`${path} has no JSON Schema: ${asError(cause).message}`, { cause });
  }
}

interface ZodDefinition {
  readonly type: string;
  readonly check?: string;
  readonly pattern?: RegExp;
  readonly checks?: readonly { readonly _zod: { readonly def: ZodDefinition } }[];
}

const NO_JSON = /^(bigint|symbol|undefined|void|nan|map|set|function|promise|file|custom)$/;

/** zod leaves out of a JSON Schema, without a word, whatever only its own code can do. */
function markZod(node: { zodSchema: { _zod: { def: ZodDefinition } }; jsonSchema: Record<string, unknown> }): void {
  const why = whyInexpressible(node.zodSchema._zod.def);
  if (why) node.jsonSchema[INEXPRESSIBLE] = why;
}

function whyInexpressible({ type, checks = [] }: ZodDefinition): string | undefined {
  const has = (test: (check: ZodDefinition) => unknown): boolean => checks.some(({ _zod }) => test(_zod.def));
  if (type === 'date') return 'a Date is no JSON; use z.iso.datetime()';
  if (NO_JSON.test(type)) return `a ${type} is no JSON`;
  if (/^(pipe|transform|catch)$/.test(type) || has(({ check }) => check === 'overwrite')) {
    return 'the API server cannot transform a value; do that in the actor';
  }
  if (has(({ check }) => check === 'custom')) return 'the API server cannot run a refinement; give a CEL rule';
  if (has(({ pattern }) => /[ims]/.test(pattern?.flags ?? ''))) return 'a pattern cannot have the flags i, m or s';
  return undefined;
}
