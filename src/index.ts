// The public API. What is exported here keeps working in every later release.
export type { Clock } from './base/clock.ts';
export { InputError } from './base/input-error.ts';
export { parseCidr } from './base/cidr.ts';
export { familyOf, parseIp } from './base/ip.ts';
export { Keyed } from './base/keyed.ts';
export { parseDuration } from './base/parse-duration.ts';
export { checkSelector, matchesSelector } from './base/label-selector.ts';
export { type Child, type ChildrenOptions, children } from './define/children.ts';
export { type ActorDefinition, defineActor, type MachineTypes } from './define/define-actor.ts';
export {
  type CustomKindDefinition,
  type CustomView,
  defineKind,
  type KindDefinition,
  type ViewOf,
} from './define/define-kind.ts';
export { type EndpointSlicesOptions, endpointSlices, type SlicesSummary } from './define/endpoint-slices.ts';
export { fields } from './define/fields.ts';
export type { InputKit } from './define/input-kit.ts';
export { legacyEndpoints } from './define/legacy-endpoints.ts';
export { namesake } from './define/namesake.ts';
export type { StandardSchema } from './define/standard-schema.ts';
export { type Condition, type DesiredCondition, type DesiredStatus, status } from './define/status.ts';
export { stockLeftovers } from './define/stock-leftovers.ts';
export { zoneCapacity } from './define/zone-capacity.ts';
export type { DesiredEndpoint } from './endpoints/desired-endpoint.ts';
export type { Difference } from './endpoints/difference.ts';
export type { Outage } from './endpoints/outage.ts';
export { endpointsOfPod, type Refusal, refusalMessage } from './endpoints/pods/endpoints-of-pod.ts';
export { familiesOf, isHeadless, podSelectorOf } from './endpoints/pods/service-traits.ts';
export { zoneOf } from './endpoints/slices/hints/zone-capacity.ts';
export { provenanceOf } from './endpoints/subsets/frozen-endpoints.ts';
export { repack } from './endpoints/subsets/repack.ts';
export { explainPods } from './explain/explain-pods.ts';
export type { ValidationRule } from './kube/admission/schema-node.ts';
export type { Kind, Labels, Manifest, Metadata, OwnerReference, PrinterColumn, Schema, View } from './kube/kind.ts';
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
export * from './library/index.ts';
export type { Failure } from './runtime/actor/failure.ts';
export type { Changes } from './runtime/actor/mailbox.ts';
export type { ChangedEvent } from './runtime/actor/publisher.ts';
export type { ActorScope, DesiredScope, MachineScope, Written } from './runtime/actor/scope.ts';
export type { ActorType } from './runtime/actor-type.ts';
export type { ActorId } from './runtime/bus.ts';
export type { Explanation, Finding, Row } from './runtime/explanation.ts';
export type { ExternalOptions } from './runtime/inputs/external.ts';
export type { Input, Inputs } from './runtime/inputs/input.ts';
export type { NameSelector } from './runtime/inputs/prefixed.ts';
export type { Lookup, Reference } from './runtime/inputs/referenced.ts';
export type { SelectedInput, Selection } from './runtime/inputs/selected.ts';
export type { Metric } from './runtime/metric.ts';
export type { Mode } from './runtime/mode.ts';
export type { Desired, Output, Outputs } from './runtime/output.ts';
export { TerminalError } from './runtime/terminal-error.ts';
export { startTroupe, type Troupe, type TroupeEvents, type TroupeOptions } from './start-troupe.ts';
