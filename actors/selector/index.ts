import {
  type ActorType,
  defineActor,
  endpointSlices,
  explainPods,
  podSelectorOf,
  refusalMessage,
  serviceKind,
  stockLeftovers,
} from 'kube-troupe';
import { serviceMachine } from '../service/machine.ts';
import { followPods, podInputs, tellFrozenTraffic } from '../service/pods.ts';
import { tellTraffic } from '../service/traffic.ts';
import { isAnnotated, mistakeOf, obstacleOf, selectorOf } from './selector-of.ts';
import { stockHasTakenOver } from './stock-has-taken-over.ts';

export interface SelectorOptions {
  /** Default: 100. */
  readonly maxEndpointsPerSlice?: number;
}

const FAILED = 'FailedToUpdateEndpointSlices';

/** Publishes the Pods that a selectorless Service chooses by annotation, in the full label-selector grammar. */
export function selectorType({ maxEndpointsPerSlice: limit = 100 }: SelectorOptions = {}): ActorType {
  return defineActor({
    name: 'selector',
    subject: serviceKind,
    filter: isAnnotated,
    lingers: true,
    inputs: (kit) => podInputs(kit, selectorOf),
    owns: {
      slices: endpointSlices({ managedBy: 'selector.kube-troupe.dev', limit, placeholders: true }),
      ...stockLeftovers(),
    },
    states: serviceMachine,
    desired(scope) {
      const { subject, inputs, owned, changes } = scope;
      const [obstacle, mistake] = [obstacleOf(subject), mistakeOf(subject)];
      if (changes.subject && obstacle) scope.event('Warning', 'SelectorIgnored', obstacle);
      else if (changes.subject && mistake) scope.event('Warning', 'InvalidSelector', mistake);

      if (isAnnotated(subject) && !obstacle) scope.send(mistake ? 'selectorLost' : 'selectorSet');
      else if (podSelectorOf(subject) && !stockHasTakenOver(scope, inputs.nodes, owned)) scope.send('successorNamed');
      else scope.send('letGo');

      switch (scope.state.source) {
        case 'selecting': {
          const { endpoints, changedAt, refusals } = followPods(scope, inputs);
          tellTraffic(scope, endpoints, subject.spec.ports);
          if (refusals.length > 0) scope.event('Warning', FAILED, refusalMessage(refusals));
          const slices = { endpoints, changedAt, capacity: inputs.capacity };
          // No slice can be added to a Service that is being deleted, so ours may be incomplete.
          const leftovers = subject.metadata.deletionTimestamp ? 'frozen' : 'removed';
          return { slices, stockSlices: leftovers, stockEndpoints: leftovers };
        }
        case 'frozen':
          tellFrozenTraffic(scope, [...owned.slices, ...owned.stockSlices]);
          return { slices: 'frozen', stockSlices: 'frozen', stockEndpoints: 'frozen' };
        case 'handingOver':
          tellFrozenTraffic(scope, owned.slices);
          return { slices: 'frozen' };
        default:
          tellTraffic(scope, []);
          return { slices: 'removed' };
      }
    },
    written(scope, { result, failures: [failure] }) {
      if (result === 'failed' && failure) scope.event('Warning', FAILED, failure.error.message);
    },
    explain: ({ subject, inputs }, surroundings) =>
      selectorOf(subject) === undefined ? {} : explainPods(subject, inputs, surroundings),
  });
}
