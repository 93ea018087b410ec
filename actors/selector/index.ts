import { type ActorType, serviceKind } from 'kube-troupe';
import { definePlanner, explainPods, ownedSlices, PodPublisher, podInputs, refusalMessage } from 'kube-troupe/unstable';
import { isAnnotated, obstacleOf, selectorOf } from './selector-of.ts';

export interface SelectorOptions {
  /** Default: 100. */
  readonly maxEndpointsPerSlice?: number;
}

/** Publishes the Pods that a selectorless Service chooses by annotation, in the full label-selector grammar. */
export function selectorType({ maxEndpointsPerSlice = 100 }: SelectorOptions = {}): ActorType {
  const rules = { managedBy: 'selector.kube-troupe.dev', limit: maxEndpointsPerSlice };
  return definePlanner({
    name: 'selector',
    subject: serviceKind,
    filter: isAnnotated,
    inputs: podInputs(selectorOf),
    owns: { slices: ownedSlices(rules) },
    planner(scope) {
      const publisher = new PodPublisher(rules);
      return {
        plan(changes) {
          const { subject, wanted, owned } = scope;
          // The garbage collector removes the slices of a deleted Service.
          if (!subject) return {};
          const obstacle = wanted && obstacleOf(subject);
          if (obstacle && changes.subject) scope.event('Warning', 'SelectorIgnored', obstacle);
          if (obstacle || !wanted) return { slices: { delete: owned.slices } };
          const { changeset, refused } = publisher.plan(subject, scope.inputs, changes, owned.slices);
          if (refused.length > 0) scope.event('Warning', 'FailedToUpdateEndpointSlices', refusalMessage(refused));
          return { slices: changeset };
        },
        report({ result, failures: [failure] }) {
          if (result === 'written' || result === 'withheld') publisher.published();
          if (result === 'failed' && failure)
            scope.event('Warning', 'FailedToUpdateEndpointSlices', failure.error.message);
        },
      };
    },
    explain({ subject, wanted, inputs }, surroundings) {
      if (!subject || !wanted || obstacleOf(subject)) return {};
      return { ...explainPods(subject, inputs, surroundings), covers: ['FailedToUpdateEndpointSlices'] };
    },
  });
}
