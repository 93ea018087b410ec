import type { Manifest, SubjectName } from '../../kube/kind.ts';
import type { EndpointSlice } from '../../kube/kinds/endpoint-slice.ts';

export const SERVICE_NAME_LABEL = 'kubernetes.io/service-name';
export const MANAGED_BY_LABEL = 'endpointslice.kubernetes.io/managed-by';
export const HEADLESS_LABEL = 'service.kubernetes.io/headless';
export const TRIGGER_TIME_ANNOTATION = 'endpoints.kubernetes.io/last-change-trigger-time';

export const POD_SLICES_MANAGER = 'endpointslice-controller.k8s.io';
export const SLICE_MANAGERS: readonly string[] = [POD_SLICES_MANAGER, 'endpointslicemirroring-controller.k8s.io'];

/** The Service for which this manager answers for the slice. A terminating one is the manager's until it is empty. */
export function serviceOfSlice(slice: Manifest | EndpointSlice, managedBy: string): SubjectName | undefined {
  const { namespace = '', labels, deletionTimestamp, finalizers } = slice.metadata;
  const name = labels?.[SERVICE_NAME_LABEL];
  const spent = deletionTimestamp && !(finalizers?.length && (slice as EndpointSlice).endpoints.length);
  return name && labels[MANAGED_BY_LABEL] === managedBy && !spent ? { namespace, name } : undefined;
}
