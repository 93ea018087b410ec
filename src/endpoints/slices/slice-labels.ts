export const SERVICE_NAME_LABEL = 'kubernetes.io/service-name';
export const MANAGED_BY_LABEL = 'endpointslice.kubernetes.io/managed-by';
export const HEADLESS_LABEL = 'service.kubernetes.io/headless';
export const TRIGGER_TIME_ANNOTATION = 'endpoints.kubernetes.io/last-change-trigger-time';

export const POD_SLICES_MANAGER = 'endpointslice-controller.k8s.io';
export const SLICE_MANAGERS: readonly string[] = [POD_SLICES_MANAGER, 'endpointslicemirroring-controller.k8s.io'];
