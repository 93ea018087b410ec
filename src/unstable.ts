// What the built-in actor types use beyond the public API. Any of it may change in any release.
export { explainPods } from './explain/explain-pods.ts';
export { count } from './explain/wording.ts';
export { sameJson } from './base/json.ts';
export type { EndpointAddress, EndpointSubset } from './kube/kinds/endpoints.ts';
export { controllerReference } from './kube/controller-reference.ts';
export type { Schema } from './kube/kind.ts';
export { isDnsLabel, matchesLabelSelector, type Requirement } from './base/label-selector.ts';
export { sameLabels, withLabels } from './base/labels.ts';
export { parseCidr } from './base/cidr.ts';
export { familyOf, parseIp } from './base/ip.ts';
export { type Exclusion, podEndpoint } from './endpoints/pods/pod-endpoint.ts';
export { portResolver } from './endpoints/pods/port-resolver.ts';
export { familiesOf, isHeadless, podSelectorOf } from './endpoints/pods/service-traits.ts';
export { TriggerTime } from './endpoints/pods/trigger-time.ts';
export { definePlanner } from './runtime/actor-type.ts';
export type { Explanation, Finding, Row, Surroundings } from './runtime/explanation.ts';
export { Leftovers } from './runtime/actor/leftovers.ts';
export { doubling } from './runtime/metric.ts';
export type { Owned } from './kube/owned.ts';
export { type Changeset, sizeOf } from './kube/changeset.ts';
export { aggregate } from './runtime/inputs/aggregate.ts';
export type { Input } from './runtime/inputs/input.ts';
export { MultiMap } from './base/multi-map.ts';
export { named } from './runtime/inputs/named.ts';
export { prefixed } from './runtime/inputs/prefixed.ts';
export { referenced } from './runtime/inputs/referenced.ts';
export { referringToEach } from './runtime/inputs/referring.ts';
export { selected, type SelectedInput } from './runtime/inputs/selected.ts';
export type { Host, Outcome, PlanFor, Planner, Scope } from './runtime/actor/scope.ts';
export { FamilyLedger } from './endpoints/slices/family-ledger.ts';
export { hintNews, type HintState } from './endpoints/slices/hints/hint-news.ts';
export { distributionOf, hintPolicyOf, wantsAutoHints } from './endpoints/slices/hints/hint-settings.ts';
export { ownedSlices } from './endpoints/slices/owned-slices.ts';
export { pack, type Wanted } from './endpoints/slices/pack.ts';
export { type FamilyReport, planSlices, type SlicePlan } from './endpoints/slices/plan-slices.ts';
export { type PodInputs, podInputs, PodPublisher } from './define/pod-publisher.ts';
export { portSetKey } from './endpoints/slices/port-set.ts';
export { refusalMessage } from './endpoints/slices/refusal-message.ts';
export { sameReferent } from './endpoints/slices/same-referent.ts';
export type { RefusedPod } from './endpoints/slices/service-slices.ts';
export { HEADLESS_LABEL, TRIGGER_TIME_ANNOTATION } from './endpoints/slices/slice-labels.ts';
export { type SliceRules, sliceTemplate } from './endpoints/slices/slice-template.ts';
export type { SliceChangeset } from './endpoints/slices/write-order.ts';
export { addressOrder } from './endpoints/subsets/address-order.ts';
export {
  ENDPOINTS_MANAGED_BY_LABEL,
  LEADER_ANNOTATION,
  OVER_CAPACITY_ANNOTATION,
} from './endpoints/subsets/endpoints-labels.ts';
export { repack } from './endpoints/subsets/repack.ts';
export { type Clock, sleep } from './base/clock.ts';
export { isPodAddress } from './endpoints/pods/follow-pod.ts';
export { lookedUp } from './runtime/inputs/looked-up.ts';
export type { Lookup } from './runtime/inputs/referenced.ts';
export { selectorOfText } from './runtime/inputs/selector-of-text.ts';
export { frozenSlices } from './endpoints/slices/frozen-slices.ts';
export { MIRROR_MANAGER, POD_SLICES_MANAGER } from './endpoints/slices/slice-labels.ts';
export { ENDPOINTS_MANAGER } from './endpoints/subsets/endpoints-labels.ts';
export {
  type EndpointsManifest,
  frozenEndpoints,
  isLabelled,
  provenanceOf,
} from './endpoints/subsets/frozen-endpoints.ts';
export { ownedEndpoints } from './endpoints/subsets/owned-endpoints.ts';
export { withoutPods } from './endpoints/subsets/without-pods.ts';
