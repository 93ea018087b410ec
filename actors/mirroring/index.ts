import { type ActorType, type Endpoints, endpointsKind, type Service, serviceKind } from 'kube-troupe';
import { definePlanner, MIRROR_MANAGER, named, ownedSlices } from 'kube-troupe/unstable';
import { explain } from './explain.ts';
import { metrics } from './metrics.ts';
import { MirrorPlanner } from './mirror-planner.ts';

export interface MirroringOptions {
  /** The most endpoints in a slice; more spill into further slices. Default: 1,000. */
  readonly maxEndpointsPerSubset?: number;
  /** Default: 20. */
  readonly concurrency?: number;
  /** How long outside edits to the slices are collected before they are undone. Default: 0. */
  readonly batchPeriodMs?: number;
}

/** Publishes the Endpoints object of each Service without a selector as slices, in place of the stock controller. */
export function mirroringType(options: MirroringOptions = {}): ActorType {
  const { maxEndpointsPerSubset: limit = 1000, concurrency, batchPeriodMs = 0 } = options;
  const rules = { managedBy: MIRROR_MANAGER, limit, exactAnnotations: true };
  return definePlanner({
    name: 'mirroring',
    replaces: { eventSource: 'endpoint-slice-mirroring-controller', workQueue: 'endpoint_slice_mirroring' },
    subject: serviceKind,
    filter: ({ spec }) => spec.selector === undefined,
    inputs: { endpoints: named<Service, Endpoints>(endpointsKind) },
    owns: { slices: { ...ownedSlices(rules), owners: [endpointsKind] } },
    planner: (scope, { clock }) => new MirrorPlanner(scope, rules, clock),
    explain,
    concurrency,
    batch: { ms: batchPeriodMs, exempt: ['endpoints'] },
    metrics: Object.values(metrics),
  });
}
