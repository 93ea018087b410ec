import type { Manifest } from '../../kube/kind.ts';
import type { Grant } from './grants-for.ts';
import { rulesByNamespace } from './rules-by-namespace.ts';

export interface ServiceAccountName {
  readonly namespace: string;
  readonly name: string;
}

const GROUP = 'rbac.authorization.k8s.io';

/** The ServiceAccount, and the roles and bindings that give it the grants. */
export function rbacObjects(grants: readonly Grant[], account: ServiceAccountName): Manifest[] {
  // Accounts of one name in two namespaces must not share roles, and none may replace a role such as `admin`.
  const name = `kube-troupe:${account.namespace}:${account.name}`;
  const labels = { 'app.kubernetes.io/name': 'kube-troupe' };
  const roles = [...rulesByNamespace(grants)].flatMap(([namespace, rules]) => {
    const kind = namespace === '' ? 'ClusterRole' : 'Role';
    const metadata = { name, ...(namespace && { namespace }), labels };
    const binding = { roleRef: { apiGroup: GROUP, kind, name }, subjects: [{ kind: 'ServiceAccount', ...account }] };
    return [
      { apiVersion: `${GROUP}/v1`, kind, metadata, rules },
      { apiVersion: `${GROUP}/v1`, kind: `${kind}Binding`, metadata, ...binding },
    ];
  });
  return [{ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { ...account, labels } }, ...roles];
}
