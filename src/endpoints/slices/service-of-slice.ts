import type { Manifest, SubjectName } from '../../kube/kind.ts';
import type { EndpointSlice } from '../../kube/kinds/endpoint-slice.ts';
import { MANAGED_BY_LABEL, SERVICE_NAME_LABEL } from './slice-labels.ts';

/** The Service for which this manager answers for the slice. A terminating one is the manager's until it is empty. */
export function serviceOfSlice(slice: Manifest | EndpointSlice, managedBy: string): SubjectName | undefined {
  const { namespace = '', labels, deletionTimestamp, finalizers } = slice.metadata;
  const name = labels?.[SERVICE_NAME_LABEL];
  const spent = deletionTimestamp && !(finalizers?.length && (slice as EndpointSlice).endpoints.length);
  return name && labels[MANAGED_BY_LABEL] === managedBy && !spent ? { namespace, name } : undefined;
}
