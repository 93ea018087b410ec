import { controllerReference } from '../kube/controller-reference.ts';
import {
  type Labels,
  type Manifest,
  type OwnerReference,
  objectKey,
  type SubjectName,
  type View,
} from '../kube/kind.ts';
import type { OwnerType } from '../runtime/output.ts';

export const TYPE_LABEL = 'kube-troupe.dev/actor-type';
/** `namespace/name` and the UID, on a child outside its subject's namespace, which can have no owner reference. */
const OWNER = 'kube-troupe.dev/owner';
const OWNER_UID = 'kube-troupe.dev/owner-uid';

/** What says whose a child in this namespace is, beside the label. */
export function marksFor(
  namespace: string,
  type: OwnerType,
  subject: View,
): { readonly annotations: Labels; readonly ownerReferences?: readonly OwnerReference[] } {
  const { namespace: home, name, uid } = subject.metadata;
  if (home && home !== namespace) return { annotations: { [OWNER]: objectKey(home, name), [OWNER_UID]: uid } };
  return { annotations: {}, ownerReferences: [controllerReference(type.subject, subject)] };
}

/** Whether it is one of those annotations, which a copy of a child must not take along. */
export function isMark(annotation: string): boolean {
  return annotation === OWNER || annotation === OWNER_UID;
}

export function controllerOf({ metadata }: Manifest | View): OwnerReference | undefined {
  return metadata.ownerReferences?.find(({ controller }) => controller);
}

export function controllerUidOf(object: View): string | undefined {
  return controllerOf(object)?.uid ?? object.metadata.annotations?.[OWNER_UID];
}

/** The subject of one of the type's children. Its annotation counts only if it is cluster-scoped, or with `anyNamespace`. */
export function subjectOfChild(child: Manifest | View, type: OwnerType, anyNamespace = false): SubjectName | undefined {
  const { namespace: place = '', labels, annotations } = child.metadata;
  if (labels?.[TYPE_LABEL] !== type.name) return undefined;
  if (type.subject.namespaced && (place === '' || anyNamespace)) {
    const [namespace, name] = annotations?.[OWNER]?.split('/') ?? [];
    if (namespace && name && namespace !== place) return { namespace, name };
    if (place === '') return undefined;
  }
  const owner = controllerOf(child);
  if (owner?.kind !== type.subject.kind) return undefined;
  return { namespace: type.subject.namespaced ? place : '', name: owner.name };
}
