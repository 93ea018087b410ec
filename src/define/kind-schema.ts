import { type SchemaNode, type ValidationRule, withDefaults } from '../kube/admission/schema-node.ts';
import { jsonSchemaOf, type StandardSchema } from './standard-schema.ts';
import { structuralSchema } from './structural-schema.ts';

const TEXT: SchemaNode = { type: 'string' };

/** As the status output writes them. */
const CONDITIONS: SchemaNode = {
  type: 'array',
  'x-kubernetes-list-type': 'map',
  'x-kubernetes-list-map-keys': ['type'],
  items: {
    type: 'object',
    required: ['type', 'status', 'reason', 'message', 'lastTransitionTime'],
    properties: {
      type: TEXT,
      status: { type: 'string', enum: ['True', 'False', 'Unknown'] },
      reason: TEXT,
      message: TEXT,
      observedGeneration: { type: 'integer', format: 'int64' },
      lastTransitionTime: { type: 'string', format: 'date-time' },
    },
  },
};

/** The `openAPIV3Schema` of a kind. Throws a TypeError that names the field which no CRD can express. */
export function kindSchema(
  kind: string,
  parts: { spec?: StandardSchema; status?: StandardSchema; rules?: readonly ValidationRule[] },
): SchemaNode {
  const spec = objectSchema(parts.spec, `${kind}.spec`);
  // A status is written a part at a time, and after a failure may hold only conditions.
  const { required: _, ...status } = objectSchema(parts.status, `${kind}.status`);
  const rules = [...(spec['x-kubernetes-validations'] ?? []), ...(parts.rules ?? [])];
  // The server applies no default within a spec that is left out.
  const mayBeEmpty = !spec.required?.length && !spec.anyOf && !spec.minProperties && rules.length === 0;
  return {
    type: 'object',
    required: ['spec'],
    properties: {
      apiVersion: TEXT,
      kind: TEXT,
      metadata: { type: 'object' },
      spec: {
        ...(mayBeEmpty && { default: withDefaults(spec, {}) }),
        ...spec,
        ...(rules.length > 0 && { 'x-kubernetes-validations': rules }),
      },
      status: { ...status, properties: { conditions: CONDITIONS, ...status.properties } },
    },
  };
}

function objectSchema(schema: StandardSchema | undefined, path: string): SchemaNode {
  const node = schema === undefined ? { type: 'object' } : structuralSchema(jsonSchemaOf(schema, path), path);
  if (node.type !== 'object' || node.additionalProperties) throw new TypeError(`${path} must be an object of fields`);
  return node;
}
