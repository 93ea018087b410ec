import { type ActorType, serviceKind } from 'kube-troupe';
import { definePlanner, ownedSlices, POD_SLICES_MANAGER, podInputs, podSelectorOf } from 'kube-troupe/unstable';
import { explain } from './explain.ts';
import { metrics } from './metrics.ts';
import { ServicePlanner } from './service-planner.ts';

export interface EndpointSliceOptions {
  /** Default: 100. */
  readonly maxEndpointsPerSlice?: number;
  /** Default: 20. */
  readonly concurrency?: number;
  /** How long changes to Pods are collected before a write. Default: 0. */
  readonly batchPeriodMs?: number;
  /** Delete the slices of a Service that lost its selector or became an ExternalName. Default: false. */
  readonly pruneLeftovers?: boolean;
}

/** Publishes each Service's Pods as EndpointSlices, in place of the stock EndpointSlice controller. */
export function endpointSliceType(options: EndpointSliceOptions = {}): ActorType {
  const { maxEndpointsPerSlice = 100, concurrency, batchPeriodMs = 0, pruneLeftovers = false } = options;
  const rules = { managedBy: POD_SLICES_MANAGER, limit: maxEndpointsPerSlice };
  return definePlanner({
    name: 'endpointslice',
    replaces: { eventSource: 'endpoint-slice-controller', workQueue: 'endpoint_slice' },
    subject: serviceKind,
    filter: (service) => podSelectorOf(service) !== undefined,
    lingers: true,
    inputs: podInputs(podSelectorOf),
    owns: { slices: ownedSlices(rules) },
    planner: (scope) => new ServicePlanner(scope, rules, pruneLeftovers),
    explain,
    concurrency,
    batch: { ms: batchPeriodMs, exempt: ['capacity'] },
    metrics: Object.values(metrics),
  });
}
