import type { Kind, View } from '../kube/kind.ts';

const SAMPLE = { metadata: { name: 'sample', finalizers: ['sample'] }, status: {} };

/** Refuses a kind whose small view drops what a feature must read. */
export function requireField(kind: Kind, field: 'status' | 'metadata', feature: string): void {
  const view: View & { status?: unknown } = kind.fromJson(SAMPLE);
  if (field === 'status' ? view.status : view.metadata.finalizers) return;
  throw new TypeError(`${feature} needs the whole ${field} of a ${kind.kind}: declare that kind with defineKind`);
}

/** False for a small view, and for a kind of which only the metadata is read. */
export function keepsAllFields(kind: Kind): boolean {
  return 'unheardOf' in kind.fromJson({ ...SAMPLE, unheardOf: true });
}
