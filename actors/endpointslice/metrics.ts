import type { ActorScope, SlicesSummary, Written } from 'kube-troupe';
import { doubling, measureShared, stockMetrics } from '../service/stock-metrics.ts';

const [shared, metric] = stockMetrics('endpoint_slice_controller');

/** The stock controller's metrics, by its names. */
export const metrics = {
  ...shared,
  syncs: metric('counter', 'syncs', 'Plans made, by result.', { labels: ['result'] }),
  added: metric('histogram', 'endpoints_added_per_sync', 'Endpoints added by a plan to a family.', doubling(2)),
  removed: metric('histogram', 'endpoints_removed_per_sync', 'Endpoints removed by a plan from a family.', doubling(2)),
  changed: metric('histogram', 'endpointslices_changed_per_sync', 'Slices of one family written by one plan.', {
    labels: ['topology', 'traffic_distribution'],
    buckets: [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10],
  }),
  distribution: metric('gauge', 'services_count_by_traffic_distribution', 'Services by the value in effect.', {
    labels: ['traffic_distribution'],
  }),
};

const RESULTS = { written: 'success', withheld: 'success', stale: 'stale', throttled: 'error', failed: 'error' };

export function measure(
  meter: Pick<ActorScope, 'measure'>,
  result: Written['result'],
  made: Written['made'],
  summary: SlicesSummary | undefined,
): void {
  const { families = [], total, autoHints = false, distribution = '' } = summary ?? {};
  measureShared(meter, metrics, made, total && { ...total, fewestSlices: Math.max(1, total.fewestSlices) });
  meter.measure(metrics.distribution, distribution ? 1 : 0, { traffic_distribution: distribution });
  meter.measure(metrics.syncs, 1, { result: RESULTS[result] });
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
