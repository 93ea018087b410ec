import { type ActorType, serviceKind } from 'kube-troupe';
import {
  definePlanner,
  explainPods,
  frozenEndpoints,
  frozenSlices,
  ownedEndpoints,
  ownedSlices,
  POD_SLICES_MANAGER,
  PodPublisher,
  podInputs,
  podSelectorOf,
  refusalMessage,
  withoutPods,
} from 'kube-troupe/unstable';
import { isAnnotated, mistakeOf, obstacleOf, selectorOf } from './selector-of.ts';
import { stockHasTakenOver } from './stock-has-taken-over.ts';

export interface SelectorOptions {
  /** Default: 100. */
  readonly maxEndpointsPerSlice?: number;
}

const borrowed = { borrowed: true, verbs: ['update', 'delete'] } as const;

/** Publishes the Pods that a selectorless Service chooses by annotation, in the full label-selector grammar. */
export function selectorType({ maxEndpointsPerSlice = 100 }: SelectorOptions = {}): ActorType {
  const rules = { managedBy: 'selector.kube-troupe.dev', limit: maxEndpointsPerSlice };
  return definePlanner({
    name: 'selector',
    subject: serviceKind,
    filter: isAnnotated,
    lingers: true,
    inputs: podInputs(selectorOf),
    owns: {
      slices: ownedSlices(rules),
      stock: { ...ownedSlices({ managedBy: POD_SLICES_MANAGER, limit: 1000 }), ...borrowed },
      legacy: { ...ownedEndpoints, ...borrowed },
    },
    planner(scope) {
      const publisher = new PodPublisher(rules);
      return {
        plan(changes) {
          const { subject, wanted, owned, inputs } = scope;
          // The garbage collector removes the slices of a deleted Service.
          if (!subject) return {};
          const frozen = () => frozenSlices(subject, owned.slices, inputs.listed, rules.limit);
          const obstacle = wanted && obstacleOf(subject);
          if (obstacle && changes.subject) scope.event('Warning', 'SelectorIgnored', obstacle);
          if (obstacle || !wanted) {
            const waits = podSelectorOf(subject) && !stockHasTakenOver(subject, owned, inputs);
            return { slices: waits ? frozen() : { delete: owned.slices } };
          }
          const [legacy] = owned.legacy;
          const ifSubjectAt = subject.metadata.resourceVersion;
          const mistake = mistakeOf(subject);
          if (mistake) {
            if (changes.subject) scope.event('Warning', 'InvalidSelector', mistake);
            return {
              slices: frozen(),
              stock: { ...frozenSlices(subject, owned.stock, inputs.listed, 1000), ifSubjectAt },
              legacy: legacy && { ...frozenEndpoints(subject, legacy, inputs.listed), ifSubjectAt },
            };
          }
          const { changeset, refused } = publisher.plan(subject, inputs, changes, owned.slices);
          if (refused.length > 0) scope.event('Warning', 'FailedToUpdateEndpointSlices', refusalMessage(refused));
          if (changeset.withoutAdding) return { slices: changeset };
          // The stock controller's objects go only once ours are written.
          const last = { ifSubjectAt, fallback: {} };
          return {
            slices: changeset,
            stock: { delete: owned.stock, ...last },
            legacy: legacy && { ...withoutPods(legacy), ...last },
          };
        },
        report({ result, failures: [failure] }) {
          if (result === 'written' || result === 'withheld') publisher.published();
          if (result === 'failed' && failure)
            scope.event('Warning', 'FailedToUpdateEndpointSlices', failure.error.message);
        },
      };
    },
    explain({ subject, inputs }, surroundings) {
      if (!subject || selectorOf(subject) === undefined) return {};
      return { ...explainPods(subject, inputs, surroundings), covers: ['FailedToUpdateEndpointSlices'] };
    },
  });
}
