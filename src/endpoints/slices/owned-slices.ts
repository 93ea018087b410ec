import { type EndpointSlice, endpointSliceKind } from '../../kube/kinds/endpoint-slice.ts';
import type { Owned } from '../../kube/owned.ts';
import { MANAGED_BY_LABEL, SERVICE_NAME_LABEL } from './slice-labels.ts';
import type { SliceManifest, SliceRules } from './slice-template.ts';
import { orderSliceWrites } from './write-order.ts';

/** Declares that a type's actors own the slices labelled with their name and its manager. A terminating one is theirs to empty. */
export function ownedSlices(rules: SliceRules): Owned<EndpointSlice, SliceManifest> {
  return {
    kind: endpointSliceKind,
    limit: rules.limit,
    manager: rules.managedBy,
    subjectOf(slice) {
      const { namespace = '', labels, deletionTimestamp, finalizers } = slice.metadata;
      const name = labels?.[SERVICE_NAME_LABEL];
      const spent = deletionTimestamp && !(finalizers?.length && (slice as EndpointSlice).endpoints.length);
      return name && labels[MANAGED_BY_LABEL] === rules.managedBy && !spent ? { namespace, name } : undefined;
    },
    query: ({ name }) => ({ labelSelector: `${SERVICE_NAME_LABEL}=${name},${MANAGED_BY_LABEL}=${rules.managedBy}` }),
    order: (changeset) => orderSliceWrites(changeset, rules),
  };
}
