import {
  type ActorType,
  defineActor,
  endpointSlices,
  explainPods,
  legacyEndpoints,
  podSelectorOf,
  provenanceOf,
  refusalMessage,
  serviceKind,
  stockLeftovers,
} from 'kube-troupe';
import { serviceMachine } from '../service/machine.ts';
import { followPods, podInputs, tellFrozenTraffic } from '../service/pods.ts';
import { tellTraffic } from '../service/traffic.ts';
import {
  isAnnotated,
  LEGACY_ANNOTATION,
  mistakeOf,
  obstacleOf,
  selectorOf,
  wantsLegacyEndpoints,
} from './selector-of.ts';
import { stockHasTakenOver } from './stock-has-taken-over.ts';

export interface SelectorOptions {
  /** Default: 100. */
  readonly maxEndpointsPerSlice?: number;
}

const FAILED = 'FailedToUpdateEndpointSlices';
const TAKEN = `${LEGACY_ANNOTATION} has no effect, as the Endpoints object of its name is someone else's: delete that`;
const managedBy = 'selector.kube-troupe.dev';

/** Publishes the Pods that a selectorless Service chooses by annotation, in the full label-selector grammar. */
export function selectorType({ maxEndpointsPerSlice: limit = 100 }: SelectorOptions = {}): ActorType {
  return defineActor({
    name: 'selector',
    subject: serviceKind,
    filter: isAnnotated,
    lingers: true,
    inputs: (kit) => podInputs(kit, selectorOf),
    owns: {
      slices: endpointSlices({ managedBy, limit, placeholders: true }),
      ...stockLeftovers({ besides: managedBy }),
      legacy: legacyEndpoints({ managedBy }),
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

      const [other] = owned.stockEndpoints;
      const kept = wantsLegacyEndpoints(subject) ? 'frozen' : 'removed';
      switch (scope.state.source) {
        case 'selecting': {
          const { endpoints, changedAt, refusals } = followPods(scope, inputs);
          tellTraffic(scope, endpoints, subject.spec.ports);
          if (refusals.length > 0) scope.event('Warning', FAILED, refusalMessage(refusals));
          const slices = { endpoints, changedAt, capacity: inputs.capacity };
          // No slice can be added to a Service that is being deleted, so ours may be incomplete.
          const leftovers = subject.metadata.deletionTimestamp ? 'frozen' : 'removed';
          const keeps = kept === 'frozen' && leftovers === 'removed';
          if (keeps && other && provenanceOf(other) !== 'controller' && (changes.subject || changes.owned))
            scope.event('Warning', 'NameTaken', TAKEN);
          const legacy = keeps && !other ? { endpoints, changedAt } : kept;
          return { slices, stockSlices: leftovers, stockEndpoints: leftovers, legacy };
        }
        case 'frozen':
          tellFrozenTraffic(scope, [...owned.slices, ...owned.stockSlices]);
          return { slices: 'frozen', stockSlices: 'frozen', stockEndpoints: 'frozen', legacy: kept };
        case 'handingOver':
          tellFrozenTraffic(scope, owned.slices);
          return { slices: 'frozen', legacy: 'frozen' };
        default:
          tellTraffic(scope, []);
          return { slices: 'removed', legacy: 'removed' };
      }
    },
    written(scope, { result, made, failures: [failure] }) {
      // The stock controller's Endpoints object may just have made room for ours.
      if (wantsLegacyEndpoints(scope.subject) && made.some(({ verb }) => verb === 'delete')) scope.requeueAfter(0);
      if (result === 'failed' && failure) scope.event('Warning', FAILED, failure.error.message);
    },
    explain: ({ subject, inputs }, surroundings) =>
      selectorOf(subject) === undefined ? {} : explainPods(subject, inputs, surroundings),
  });
}
