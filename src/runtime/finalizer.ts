import type { View } from '../kube/kind.ts';
import type { Finding } from './explanation.ts';
import type { OwnerType } from './output.ts';
import { wants } from './wants.ts';

/** The name in `owns` under which a type with `finalize` holds its subject. */
export const FINALIZER = '(finalizer)';

export const FINALIZER_PREFIX = 'kube-troupe.dev/';

export function finalizerOf({ name }: OwnerType): string {
  return `${FINALIZER_PREFIX}${name}`;
}

export function hasFinalizer(type: OwnerType, { metadata }: View): boolean {
  return metadata.finalizers?.includes(finalizerOf(type)) ?? false;
}

/** The subject has the type's finalizer, and is being deleted or fails the filter. */
export function isFinalizing(type: OwnerType, subject: View): boolean {
  return hasFinalizer(type, subject) && (subject.metadata.deletionTimestamp !== undefined || !wants(type, subject));
}

/** The object's finalizers of troupe's that none of these types would remove, as after one was renamed or retired. */
export function unownedFinalizers(
  { metadata }: View,
  types: readonly (OwnerType & { readonly finalize?: unknown })[],
): Finding[] {
  const isOwned = (name: string): boolean => types.some((type) => type.finalize && finalizerOf(type) === name);
  const unowned = metadata.finalizers?.filter((name) => name.startsWith(FINALIZER_PREFIX) && !isOwned(name)) ?? [];
  return unowned.map((name) => ({
    reason: 'UnownedFinalizer',
    severity: metadata.deletionTimestamp ? 'warning' : 'info',
    message: `No type here removes its finalizer ${name}, which ${metadata.deletionTimestamp ? 'holds' : 'would hold'} up its deletion.`,
    cure: `Unless another process runs it, run the type ${name.slice(FINALIZER_PREFIX.length)} with its "finalize" again, or clean up and remove the finalizer by hand.`,
  }));
}
