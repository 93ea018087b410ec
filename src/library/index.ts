// The EndpointSlice logic without the runtime: see docs/library.md.
export type { ApiObject } from './api-object.ts';
export { EndpointSliceTracker, type EndpointSliceTrackerOptions } from './endpoint-slice-tracker.ts';
export { type EndpointSlicePlan, type PlanOptions, planEndpointSlices } from './plan-endpoint-slices.ts';
export { Reconciler, type ReconcilerOptions, type ServiceEventRecorder } from './reconciler.ts';
export { serviceControllerKey } from './service-controller-key.ts';
export type { EndpointSliceClient } from './slice-client.ts';
export { TopologyCache } from './topology-cache.ts';
export { TriggerTimeTracker } from './trigger-time-tracker.ts';
