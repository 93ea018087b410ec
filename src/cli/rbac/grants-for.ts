import { InputError } from '../../base/input-error.ts';
import type { Resource } from '../../kube/kind.ts';
import { apiGroupOf } from '../../kube/resource-name.ts';
import type { StateOutput } from '../../runtime/actor/durable/stored-state.ts';
import type { ActorType } from '../../runtime/actor-type.ts';
import { type Mode, writesIn } from '../../runtime/mode.ts';

/** How the process will be run. */
export interface Deployment {
  readonly mode: Mode;
  readonly types: readonly ActorType[];
  /** Empty for all. */
  readonly namespaces: readonly string[];
  /** Absent without leader election. */
  readonly lease?: { readonly namespace: string; readonly name: string };
}

/** The right to use some verbs on one resource. */
export interface Grant {
  /** Empty for the whole cluster. */
  readonly namespace: string;
  readonly apiGroup: string;
  /** With its subresource, as in `services/status`. */
  readonly resource: string;
  readonly resourceName?: string;
  readonly verbs: readonly string[];
}

/** Every request that the process can make, and no other. Grants may overlap. Throws if a type could not work. */
export function grantsFor({ mode, types, namespaces, lease }: Deployment): Grant[] {
  const scopes = namespaces.length > 0 ? namespaces : [''];
  const on = (kind: Resource, verbs: readonly string[], subresource?: string, within = scopes): Grant[] =>
    (kind.namespaced ? within : ['']).map((namespace) => ({
      namespace,
      apiGroup: apiGroupOf(kind),
      resource: subresource ? `${kind.plural}/${subresource}` : kind.plural,
      verbs,
    }));

  const grants = types.flatMap(({ kinds }) => kinds).flatMap((kind) => on(kind, ['list', 'watch']));
  const writers = types.filter((type) => writesIn(mode, type));
  for (const { name, subject, owns } of writers) {
    for (const output of Object.values(owns)) {
      const { kind, subresource, verbs = ['create', 'update', 'delete'], owners = [subject] } = output;
      const { home } = output as Partial<StateOutput>;
      if (home && namespaces.length > 0 && !namespaces.includes(home)) {
        const cure = 'add that to --namespace, or give the type "durable: { namespace }"';
        throw new InputError(`the actor type "${name}" keeps its state in the namespace ${home}: ${cure}`);
      }
      grants.push(...on(kind, verbs, subresource, home ? [home] : scopes));
      if (output.patchesSubject) grants.push(...on(subject, ['patch']));
      // Some deletes, and the withdrawal of fields, wait for a live read to find the subject gone.
      if (verbs.includes('delete') || output.subjectsOf) grants.push(...on(subject, ['get']));
      // OwnerReferencesPermissionEnforcement asks this of whoever sets blockOwnerDeletion.
      const referable = owners.filter((owner) => kind.namespaced || !owner.namespaced);
      if (verbs.includes('create')) grants.push(...referable.flatMap((owner) => on(owner, ['update'], 'finalizers')));
    }
    // The Events of a cluster-scoped object are filed in `default`.
    for (const namespace of subject.namespaced ? scopes : ['default']) {
      grants.push({ namespace, apiGroup: '', resource: 'events', verbs: ['create', 'patch'] });
    }
  }
  if (lease && writers.length > 0) {
    const leases = { namespace: lease.namespace, apiGroup: 'coordination.k8s.io', resource: 'leases' };
    // RBAC cannot limit a create to one name.
    grants.push({ ...leases, verbs: ['create'] });
    grants.push({ ...leases, resourceName: lease.name, verbs: ['get', 'list', 'watch', 'update'] });
  }
  return grants;
}
