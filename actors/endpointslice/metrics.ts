import type { ActorScope, Metric, SlicesSummary, Written } from 'kube-troupe';
import { doubling } from '../service/buckets.ts';

function metric(type: Metric['type'], name: string, help: string, more?: Partial<Metric>): Metric {
  return { type, name: `endpoint_slice_controller_${name}`, help, ...more };
}

/** The stock controller's metrics, by its names. */
export const metrics = {
  syncs: metric('counter', 'syncs', 'Plans made, by result.', { labels: ['result'] }),
  changes: metric('counter', 'changes', 'Slices written, by operation.', { labels: ['operation'] }),
  added: metric('histogram', 'endpoints_added_per_sync', 'Endpoints added by one plan to one family.', {
    buckets: doubling(2, 15),
  }),
  removed: metric('histogram', 'endpoints_removed_per_sync', 'Endpoints removed by one plan from one family.', {
    buckets: doubling(2, 15),
  }),
  changed: metric('histogram', 'endpointslices_changed_per_sync', 'Slices of one family written by one plan.', {
    labels: ['topology', 'traffic_distribution'],
    buckets: [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10],
  }),
  endpoints: metric('gauge', 'endpoints_desired', 'Endpoints that should be published.'),
  slices: metric('gauge', 'num_endpoint_slices', 'Slices that hold them.'),
  fewestSlices: metric('gauge', 'desired_endpoint_slices', 'Slices that would hold them if packed perfectly.'),
  distribution: metric(
    'gauge',
    'services_count_by_traffic_distribution',
    'Services by trafficDistribution in effect.',
    {
      labels: ['traffic_distribution'],
    },
  ),
};

const RESULTS = { written: 'success', withheld: 'success', stale: 'stale', throttled: 'error', failed: 'error' };

/** Leftovers have no summary, and no share in the gauges. */
export function measure(
  meter: Pick<ActorScope, 'measure'>,
  result: Written['result'],
  made: Written['made'],
  summary: SlicesSummary | undefined,
): void {
  const { families = [], autoHints = false, distribution = '' } = summary ?? {};
  const total = (field: 'endpoints' | 'slices' | 'fewestSlices'): number =>
    families.reduce((sum, family) => sum + family[field], 0);
  meter.measure(metrics.endpoints, total('endpoints'));
  meter.measure(metrics.slices, total('slices'));
  meter.measure(metrics.fewestSlices, summary ? Math.max(1, total('fewestSlices')) : 0);
  meter.measure(metrics.distribution, distribution ? 1 : 0, { traffic_distribution: distribution });
  meter.measure(metrics.syncs, 1, { result: RESULTS[result] });
  for (const { verb } of made) meter.measure(metrics.changes, 1, { operation: verb });
  if (result === 'withheld') return;
  const labels = { topology: autoHints ? 'Auto' : 'Disabled', traffic_distribution: distribution };
  for (const { family, added, removed } of families) {
    const written = made.filter(({ before, after }) => {
      const slice = after ?? before;
      return 'addressType' in slice && slice.addressType === family;
    });
    meter.measure(metrics.added, added);
    meter.measure(metrics.removed, removed);
    meter.measure(metrics.changed, written.length, labels);
  }
}
