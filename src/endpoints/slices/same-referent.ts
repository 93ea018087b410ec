import type { ObjectReference } from '../../kube/kinds/object-reference.ts';

/** Compares two references in all but resourceVersion, which alone is never worth a write. */
export function sameReferent(a: ObjectReference | undefined, b: ObjectReference | undefined): boolean {
  if (!a || !b) return a === b;
  return (
    // A Pod from a file may have no UID, and an empty one is stored as none.
    (a.uid ?? '') === (b.uid ?? '') &&
    a.name === b.name &&
    a.namespace === b.namespace &&
    a.kind === b.kind &&
    a.apiVersion === b.apiVersion &&
    a.fieldPath === b.fieldPath
  );
}
