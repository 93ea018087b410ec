// The public API. What is exported here keeps working in every later release.
export { type Endpoint, type EndpointPort, type EndpointSlice, endpointSliceKind } from './kinds/endpoint-slice.ts';
export { type Endpoints, endpointsKind } from './kinds/endpoints.ts';
export { type Node, nodeKind } from './kinds/node.ts';
export { type Pod, podKind } from './kinds/pod.ts';
export { type Service, serviceKind } from './kinds/service.ts';
export type { Kind, Labels, Manifest, Metadata, View } from './kube/kind.ts';
export type { ActorType } from './runtime/define-actor.ts';
export type { Metric } from './runtime/metric.ts';
export { aggregate } from './runtime/routing/aggregate.ts';
export { named } from './runtime/routing/named.ts';
export { referenced } from './runtime/routing/referenced.ts';
export { selected } from './runtime/routing/selected.ts';
export type { Changes, Scope } from './runtime/scope.ts';
export { TerminalError } from './runtime/terminal-error.ts';
