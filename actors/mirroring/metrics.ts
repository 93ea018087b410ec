import type { ActorScope, Metric, SlicesSummary, Written } from 'kube-troupe';
import { doubling } from '../service/buckets.ts';

function metric(type: Metric['type'], name: string, help: string, more?: Partial<Metric>): Metric {
  return { type, name: `endpoint_slice_mirroring_controller_${name}`, help, ...more };
}

const sizes = { buckets: doubling(2, 15) };

/** The stock controller's metrics, by its names. */
export const metrics = {
  changes: metric('counter', 'changes', 'Slices written, by operation.', { labels: ['operation'] }),
  added: metric('histogram', 'endpoints_added_per_sync', 'Endpoints added by one plan.', sizes),
  changed: metric('histogram', 'endpoints_updated_per_sync', 'Endpoints changed by one plan.', sizes),
  removed: metric('histogram', 'endpoints_removed_per_sync', 'Endpoints removed by one plan.', sizes),
  skipped: metric('histogram', 'addresses_skipped_per_sync', 'Invalid addresses left out by one plan.', sizes),
  duration: metric('histogram', 'endpoints_sync_duration', 'Seconds taken to make and write one plan.', {
    buckets: doubling(0.001, 15),
  }),
  endpoints: metric('gauge', 'endpoints_desired', 'Endpoints that should be mirrored.'),
  slices: metric('gauge', 'num_endpoint_slices', 'Slices that hold them.'),
  fewestSlices: metric('gauge', 'desired_endpoint_slices', 'Slices that would hold them if packed perfectly.'),
};

/** Without a mirror there is no summary, and no share in the gauges. */
export function measure(
  meter: Pick<ActorScope, 'measure'>,
  { result, made, durationMs }: Omit<Written, 'summaries'>,
  summary: SlicesSummary | undefined,
  skipped: number,
): void {
  const total = (field: 'endpoints' | 'slices' | 'fewestSlices' | 'added' | 'changed' | 'removed'): number =>
    summary?.families.reduce((sum, family) => sum + family[field], 0) ?? 0;
  for (const field of ['endpoints', 'slices', 'fewestSlices'] as const) meter.measure(metrics[field], total(field));
  meter.measure(metrics.duration, durationMs / 1000);
  if (!summary || result === 'withheld') return;
  for (const { verb } of made) meter.measure(metrics.changes, 1, { operation: verb });
  for (const field of ['added', 'changed', 'removed'] as const) meter.measure(metrics[field], total(field));
  meter.measure(metrics.skipped, skipped);
}
