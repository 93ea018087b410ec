import type { OwnerReference, Resource, View } from './kind.ts';

/** The reference that makes `owner` an object's controller, so that the garbage collector removes it with the owner. */
export function controllerReference(
  { apiVersion, kind }: Pick<Resource, 'apiVersion' | 'kind'>,
  owner: View,
): OwnerReference {
  const { name, uid } = owner.metadata;
  return { apiVersion, kind, name, uid, controller: true, blockOwnerDeletion: true };
}
