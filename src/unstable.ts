// What the built-in actor types use beyond the public API. Any of it may change in any release.
export { podSelectorOf } from './pods/service-traits.ts';
export { definePlanner } from './runtime/define-actor.ts';
export { doubling } from './runtime/metric.ts';
export { sizeOf } from './runtime/plan.ts';
export type { Outcome, PlanFor, Planner } from './runtime/scope.ts';
export { distributionOf, wantsAutoHints } from './slices/hints/hint-settings.ts';
export { ownedSlices } from './slices/owned-slices.ts';
export type { FamilyReport } from './slices/plan-slices.ts';
export { type PodInputs, PodPublisher, podInputs } from './slices/pod-publisher.ts';
export type { RefusedPod, ServicePlan } from './slices/service-slices.ts';
export type { SliceRules } from './slices/slice-template.ts';
export { refusalMessage } from './slices/refusal-message.ts';
