import type { View } from '../kube/kind.ts';
import type { OwnerType } from './output.ts';
import { wants } from './wants.ts';

/** The name in `owns` under which a type with `finalize` holds its subject. */
export const FINALIZER = '(finalizer)';

export function finalizerOf({ name }: OwnerType): string {
  return `kube-troupe.dev/${name}`;
}

export function hasFinalizer(type: OwnerType, { metadata }: View): boolean {
  return metadata.finalizers?.includes(finalizerOf(type)) ?? false;
}

/** The subject has the type's finalizer, and is being deleted or fails the filter. */
export function isFinalizing(type: OwnerType, subject: View): boolean {
  return hasFinalizer(type, subject) && (subject.metadata.deletionTimestamp !== undefined || !wants(type, subject));
}
