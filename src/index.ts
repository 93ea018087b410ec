// The public API. What is exported here keeps working in every later release.
export type { ActorScope, Desired, Outputs } from './define/actor-scope.ts';
export { type Child, type ChildrenOptions, children } from './define/children.ts';
export {
  type ActorDefinition,
  type DesiredScope,
  defineActor,
  type MachineScope,
  type MachineTypes,
} from './define/define-actor.ts';
export { defineKind, type KindDefinition } from './define/define-kind.ts';
export { type DesiredEndpoint, type EndpointSlicesOptions, endpointSlices } from './define/endpoint-slices.ts';
export { endpointsOfPod } from './define/endpoints-of-pod.ts';
export type { InputKit } from './define/input-kit.ts';
export type { ChangedEvent } from './define/machine-decider.ts';
export type { Output } from './define/output.ts';
export { type Condition, type DesiredCondition, type DesiredStatus, status } from './define/status.ts';
export type { Difference } from './endpoints/difference.ts';
export { startTroupe, type Troupe, type TroupeEvents, type TroupeOptions } from './start-troupe.ts';
export { InputError } from './base/input-error.ts';
export {
  type Endpoint,
  type EndpointPort,
  type EndpointSlice,
  endpointSliceKind,
} from './kube/kinds/endpoint-slice.ts';
export { type EndpointAddress, type EndpointSubset, type Endpoints, endpointsKind } from './kube/kinds/endpoints.ts';
export { type Node, nodeKind } from './kube/kinds/node.ts';
export type { ObjectReference } from './kube/kinds/object-reference.ts';
export { type Pod, podKind } from './kube/kinds/pod.ts';
export { type Service, type ServicePort, serviceKind } from './kube/kinds/service.ts';
export type { Kind, Labels, Manifest, Metadata, OwnerReference, View } from './kube/kind.ts';
export * from './library/index.ts';
export type { ActorId } from './runtime/bus.ts';
export type { ActorType } from './runtime/actor-type.ts';
export type { Explanation, Finding, Row } from './runtime/explanation.ts';
export type { Metric } from './runtime/metric.ts';
export type { Mode } from './runtime/mode.ts';
export type { ExternalOptions } from './runtime/inputs/external.ts';
export type { Input } from './runtime/inputs/input.ts';
export type { NameSelector } from './runtime/inputs/prefixed.ts';
export type { Lookup, Reference } from './runtime/inputs/referenced.ts';
export type { SelectedInput, Selection } from './runtime/inputs/selected.ts';
export type { Changes, Inputs } from './runtime/actor/scope.ts';
export { TerminalError } from './runtime/terminal-error.ts';
export type { Clock } from './base/clock.ts';
