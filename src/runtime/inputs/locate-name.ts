import type { Kind, View } from '../../kube/kind.ts';

/** Whether the holder, being cluster-scoped, sees the kind in all namespaces, and so knows it by `namespace/name`. */
export function spansNamespaces(kind: Kind, { metadata }: View): boolean {
  return kind.namespaced && metadata.namespace === '';
}

/** Which object of the kind its holder means by a name. A namespaced holder never sees into another namespace. */
export function locateName(kind: Kind, holder: View, name: string): [namespace: string, name: string] {
  const slash = spansNamespaces(kind, holder) ? name.indexOf('/') : -1;
  if (slash >= 0) return [name.slice(0, slash), name.slice(slash + 1)];
  return [kind.namespaced ? holder.metadata.namespace : '', name];
}
