import { type Endpoints, endpointsKind } from '../../kube/kinds/endpoints.ts';
import type { Owned } from '../../kube/owned.ts';
import { emptiedFirst, inPlainOrder } from '../../kube/changeset.ts';
import { ENDPOINTS_MANAGER } from './endpoints-labels.ts';
import { type EndpointsManifest, withSubsets } from './frozen-endpoints.ts';

const emptied = (held: Endpoints): EndpointsManifest | undefined =>
  held.subsets.length > 0 ? withSubsets(held, []) : undefined;

/** An Endpoints object has no owner reference. Its name alone ties it to a Service, whoever wrote it. */
export const ownedEndpoints: Owned<Endpoints, EndpointsManifest> = {
  kind: endpointsKind,
  manager: ENDPOINTS_MANAGER,
  owners: [],
  subjectOf: ({ metadata: { namespace = '', name } }) => (name ? { namespace, name } : undefined),
  query: ({ name }) => ({ fieldSelector: `metadata.name=${name}` }),
  order: (changeset) => [emptiedFirst(inPlainOrder(changeset), emptied)],
};
