import type { Manifest } from 'kube-troupe';
import { type Changeset, controllerReference, type Owned, sameJson } from 'kube-troupe/unstable';
import { isHandWritten, MANAGED_LABEL } from './hand-written.ts';
import {
  API_VERSION,
  type CatalogService,
  catalogServiceKind,
  type ServiceEndpoints,
  serviceEndpointsKind,
} from './kinds.ts';

/** A ServiceEndpoints belongs to the CatalogService of its name, whoever wrote it. */
export const ownedListing: Owned<ServiceEndpoints> = {
  kind: serviceEndpointsKind,
  subjectOf: ({ metadata: { namespace = '', name = '' } }) => ({ namespace, name }),
  query: ({ name }) => ({ fieldSelector: `metadata.name=${name}` }),
};

/** What was written by hand stays. Without a `spec`, the service selects nothing, and what we wrote goes. */
export function planListing(
  service: CatalogService,
  spec: ServiceEndpoints['spec'],
  before: ServiceEndpoints | undefined,
): Changeset<ServiceEndpoints> {
  if (before && isHandWritten(before)) return {};
  if (!spec) return before && !before.metadata.deletionTimestamp ? { delete: [before] } : {};
  const { namespace, name, uid, deletionTimestamp } = service.metadata;
  const owners = before?.metadata.ownerReferences ?? [];
  const ours = before && owners.some((owner) => owner.uid === uid);
  if (ours ? sameJson(before.spec, spec) : deletionTimestamp) return {};
  const metadata = {
    ...before?.metadata,
    namespace,
    name,
    labels: { ...before?.metadata.labels, [MANAGED_LABEL]: 'true' },
    ownerReferences: [
      ...owners.filter(({ controller }) => !controller),
      controllerReference(catalogServiceKind, service),
    ],
  };
  const after: Manifest & Pick<ServiceEndpoints, 'spec'> = {
    apiVersion: API_VERSION,
    kind: 'ServiceEndpoints',
    metadata,
    spec,
  };
  return before ? { update: [{ before, after }] } : { create: [after] };
}
