import { fieldOf, type SchemaNode } from '../kube/admission/schema-node.ts';
import type { PrinterColumn } from '../kube/kind.ts';

const AGE: PrinterColumn = { name: 'Age', type: 'date', jsonPath: '.metadata.creationTimestamp' };

/** A kind's columns in `kubectl get`, then its age. A column that is only a path has its field's type. */
export function printerColumns(
  kind: string,
  columns: Readonly<Record<string, string | Omit<PrinterColumn, 'name'>>>,
  schema: SchemaNode,
): PrinterColumn[] {
  const own = Object.entries(columns).map(([name, column]): PrinterColumn => {
    if (typeof column !== 'string') return { name, ...column };
    const field = fieldAt(schema, column);
    if (!field) throw new TypeError(`the column ${name} shows ${column}, which is no field of ${kind}`);
    const type = (['integer', 'number', 'boolean'] as const).find((each) => each === field.type) ?? 'string';
    return { name, type: field.format === 'date-time' ? 'date' : type, jsonPath: column };
  });
  return Object.hasOwn(columns, AGE.name) ? own : [...own, AGE];
}

function fieldAt(schema: SchemaNode, path: string): SchemaNode | undefined {
  if (path.startsWith('.metadata.')) return path.endsWith('Timestamp') ? { format: 'date-time' } : {};
  let node = path.startsWith('.') ? schema : undefined;
  for (const step of path.match(/\[[^\]]*\]|(\\.|[^.[])+/g) ?? []) {
    if (!node || node['x-kubernetes-preserve-unknown-fields']) return node && {};
    node = step.startsWith('[') ? (node.items ?? node.additionalProperties) : fieldOf(node, step);
  }
  return node;
}
