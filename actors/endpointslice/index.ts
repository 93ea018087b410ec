import {
  type ActorType,
  defineActor,
  endpointSlices,
  explainPods,
  podSelectorOf,
  refusalMessage,
  serviceKind,
} from 'kube-troupe';
import { serviceMachine } from '../service/machine.ts';
import { followPods, podInputs, tellFrozenTraffic } from '../service/pods.ts';
import { type StockOptions, tellStockSource } from '../service/stock-source.ts';
import { tellTraffic } from '../service/traffic.ts';
import { measure, metrics } from './metrics.ts';

export interface EndpointSliceOptions extends StockOptions {
  /** Default: 100. */
  readonly maxEndpointsPerSlice?: number;
}

const FAILED = 'FailedToUpdateEndpointSlices';

/** Publishes each Service's Pods as EndpointSlices, in place of the stock EndpointSlice controller. */
export function endpointSliceType(options: EndpointSliceOptions = {}): ActorType {
  const { maxEndpointsPerSlice = 100, concurrency, batchPeriodMs = 0, pruneLeftovers = false } = options;
  const managedBy = 'endpointslice-controller.k8s.io';
  return defineActor({
    name: 'endpointslice',
    replaces: { eventSource: 'endpoint-slice-controller', workQueue: 'endpoint_slice' },
    subject: serviceKind,
    filter: (service) => podSelectorOf(service) !== undefined,
    lingers: true,
    inputs: (kit) => podInputs(kit, podSelectorOf),
    owns: { slices: endpointSlices({ managedBy, limit: maxEndpointsPerSlice, placeholders: true }) },
    states: serviceMachine,
    context: () => ({ refusedSome: false }),
    desired(scope) {
      const { inputs, context } = scope;
      tellStockSource(scope, { noun: 'EndpointSlices', prune: pruneLeftovers });
      context.refusedSome = false;
      if (scope.state.source !== 'selecting') {
        const released = scope.state.source === 'released';
        tellFrozenTraffic(scope, released ? [] : scope.owned.slices);
        return { slices: released ? 'removed' : 'frozen' };
      }
      const { endpoints, changedAt, refusals } = followPods(scope, inputs);
      tellTraffic(scope, endpoints, scope.subject.spec.ports);
      context.refusedSome = refusals.length > 0;
      if (context.refusedSome) scope.event('Warning', FAILED, refusalMessage(refusals));
      return { slices: { endpoints, changedAt, capacity: inputs.capacity } };
    },
    written(scope, { result, made, failures: [failure], summaries }) {
      if (result === 'failed' && failure) scope.event('Warning', FAILED, failure.error.message);
      measure(scope, scope.context.refusedSome && result === 'written' ? 'failed' : result, made, summaries.slices);
    },
    explain: ({ subject, inputs }, surroundings) => explainPods(subject, inputs, surroundings, subject.spec.selector),
    concurrency,
    batch: { ms: batchPeriodMs, exempt: ['capacity'] },
    metrics: Object.values(metrics),
  });
}
