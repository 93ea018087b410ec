import type { WireNode } from './wire-objects.ts';
import type { KindRules } from './kind-rules.ts';
import { conditions, mapOf, objectWith, quantity, struct } from './shape.ts';

export const nodeRules: KindRules<WireNode> = {
  apiVersion: 'v1',
  kind: 'Node',
  plural: 'nodes',
  namespaced: false,
  statusSubresource: true,
  shape: objectWith({
    spec: struct({}),
    status: struct({ capacity: mapOf(quantity), allocatable: mapOf(quantity), conditions }),
  }),
  prepare: defaultNode,
  validate(errors, { status }) {
    for (const list of ['capacity', 'allocatable'] as const) {
      for (const [name, amount] of Object.entries(status?.[list] ?? {})) {
        if (Number.parseFloat(String(amount)) < 0) {
          errors.invalid(`status.${list}.${name}`, amount, 'must be greater than or equal to 0');
        }
      }
    }
  },
};

/** Fills in the API server's defaults: what is allocatable is the capacity, and quantities are strings. */
function defaultNode(node: WireNode): WireNode {
  const { capacity, allocatable = capacity } = node.status ?? {};
  return {
    ...node,
    spec: node.spec ?? {},
    status: { ...node.status, capacity: asText(capacity), allocatable: asText(allocatable) },
  };
}

function asText(quantities: Readonly<Record<string, string | number>> | undefined): Record<string, string> | undefined {
  return quantities && Object.fromEntries(Object.entries(quantities).map(([name, amount]) => [name, String(amount)]));
}
