import type { Kind, Resource } from '../kind.ts';
import type { KindRules } from './kind-rules.ts';
import { type SchemaNode, withDefaults } from './schema-node.ts';
import { objectWith } from './shape.ts';
import { validateRules } from './validate-rules.ts';
import { validateSchema } from './validate-schema.ts';
import type { WireObject } from './wire-objects.ts';

export interface CustomResource extends Resource, Pick<Kind, 'schema' | 'crd'> {
  /** Whether its definition has `subresources.status`. Default: true. */
  readonly statusSubresource?: boolean;
}

/** The rules of a CRD. It accepts anything, unless the kind defines the CRD itself. */
export function customRules({ statusSubresource = true, schema, crd, ...resource }: CustomResource): KindRules {
  return {
    ...resource,
    ...(crd && schema && schemaRules(schema)),
    statusSubresource,
    initialStatus: statusSubresource ? { status: undefined } : undefined,
    custom: true,
    requiresVersion: true,
    shape: objectWith({}),
    generationOf: (object) => ({
      ...object,
      metadata: undefined,
      status: statusSubresource ? undefined : object.status,
    }),
  };
}

function schemaRules(schema: SchemaNode): Pick<KindRules, 'prepare' | 'validate'> {
  return {
    prepare: (object) => withDefaults(schema, object) as WireObject,
    validate(errors, object, old) {
      validateSchema(errors, schema, object, '');
      if (errors.causes.length === 0) validateRules(errors, schema, object, old, '');
    },
  };
}
