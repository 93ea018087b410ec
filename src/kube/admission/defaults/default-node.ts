import type { WireNode } from '../wire-objects.ts';

/** Fills in the API server's defaults: what is allocatable is the capacity, and quantities are strings. */
export function defaultNode(node: WireNode): WireNode {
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
