/** An object as it is on the wire. */
export type Json = any;

/** What a cluster, or a part of it, holds at one moment. The oracle reads nothing else and none of the product's code. */
export interface Snapshot {
  services: Json[];
  pods: Json[];
  nodes: Json[];
  endpoints: Json[];
  endpointslices: Json[];
}

export const SERVICE_NAME = 'kubernetes.io/service-name';
export const MANAGED_BY = 'endpointslice.kubernetes.io/managed-by';
export const POD_SLICES = 'endpointslice-controller.k8s.io';
export const MIRRORED_SLICES = 'endpointslicemirroring-controller.k8s.io';
export const TRIGGER_TIME = 'endpoints.kubernetes.io/last-change-trigger-time';
