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

/**
 * Publishes each Service's Pods as EndpointSlices, in place of the stock EndpointSlice controller. Beside the
 * differences in docs/controllers.md, and unlike the stock controller:
 * - An endpoint that is lent to another zone keeps that zone where it can, rather than getting a random one on each
 *   write.
 * - `forNodes` hints are removed when `PreferSameNode` gives way to `Auto`.
 * - A Service that is made again gets an empty slice of its own.
 * - A wrong headless label is corrected.
 * - An Event says that hints cannot be given only when that changes, not on every sync.
 * - The gauges count both families of a dual-stack Service.
 */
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
