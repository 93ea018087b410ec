import type { ActorScope, SlicesSummary, Written } from 'kube-troupe';
import { doubling, measureShared, stockMetrics } from '../service/stock-metrics.ts';

const [shared, metric] = stockMetrics('endpoint_slice_mirroring_controller');

/** The stock controller's metrics, by its names. */
export const metrics = {
  ...shared,
  added: metric('histogram', 'endpoints_added_per_sync', 'Endpoints added by one plan.', doubling(2)),
  changed: metric('histogram', 'endpoints_updated_per_sync', 'Endpoints changed by one plan.', doubling(2)),
  removed: metric('histogram', 'endpoints_removed_per_sync', 'Endpoints removed by one plan.', doubling(2)),
  skipped: metric('histogram', 'addresses_skipped_per_sync', 'Invalid addresses left out by one plan.', doubling(2)),
  duration: metric('histogram', 'endpoints_sync_duration', 'Seconds to make and write one plan.', doubling(0.001)),
};

export function measure(
  meter: Pick<ActorScope, 'measure'>,
  { result, made, durationMs }: Omit<Written, 'summaries'>,
  summary: SlicesSummary | undefined,
  skipped: number,
): void {
  measureShared(meter, metrics, summary ? made : [], summary?.total);
  meter.measure(metrics.duration, durationMs / 1000);
  if (!summary || result === 'withheld') return;
  for (const field of ['added', 'changed', 'removed'] as const) meter.measure(metrics[field], summary.total[field]);
  meter.measure(metrics.skipped, skipped);
}
