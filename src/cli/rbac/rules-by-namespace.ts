import type { Grant } from './grants-for.ts';

export interface PolicyRule {
  readonly apiGroups: readonly string[];
  readonly resources: readonly string[];
  readonly resourceNames?: readonly string[];
  readonly verbs: readonly string[];
}

const VERBS = ['get', 'list', 'watch', 'create', 'update', 'patch', 'delete'];

/**
 * The rules of each namespace's Role, and under `''` of the ClusterRole: one for each resource, in a stable order. A
 * Role leaves out what the ClusterRole allows.
 */
export function rulesByNamespace(grants: readonly Grant[]): Map<string, PolicyRule[]> {
  const keyOf = (grant: Grant): string =>
    [grant.namespace, grant.apiGroup, grant.resource, grant.resourceName].join(' ');
  const merged = new Map<string, Grant>();
  for (const grant of grants) {
    merged.set(keyOf(grant), { ...grant, verbs: [...(merged.get(keyOf(grant))?.verbs ?? []), ...grant.verbs] });
  }
  const rules = new Map<string, PolicyRule[]>();
  for (const [, grant] of [...merged].sort(([a], [b]) => (a < b ? -1 : 1))) {
    const { namespace, apiGroup, resource, resourceName } = grant;
    const everywhere =
      namespace === '' ? undefined : merged.get(keyOf({ ...grant, namespace: '', resourceName: undefined }));
    const verbs = VERBS.filter((verb) => grant.verbs.includes(verb) && !everywhere?.verbs.includes(verb));
    if (verbs.length === 0) continue;
    const names = resourceName && { resourceNames: [resourceName] };
    const rule = { apiGroups: [apiGroup], resources: [resource], ...names, verbs };
    rules.set(namespace, [...(rules.get(namespace) ?? []), rule]);
  }
  return rules;
}
