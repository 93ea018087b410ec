import type { ActorScope, Metric, SlicesSummary, Written } from 'kube-troupe';

type Maker = (type: Metric['type'], name: string, help: string, more?: Partial<Metric>) => Metric;
type Shared = Readonly<Record<'changes' | 'endpoints' | 'slices' | 'fewestSlices', Metric>>;

/** The metrics that both stock controllers of slices have, and the way to make one's others. */
export function stockMetrics(prefix: string): [Shared, Maker] {
  const metric: Maker = (type, name, help, more) => ({ type, name: `${prefix}_${name}`, help, ...more });
  const shared = {
    changes: metric('counter', 'changes', 'Slices written, by operation.', { labels: ['operation'] }),
    endpoints: metric('gauge', 'endpoints_desired', 'Endpoints that should be published.'),
    slices: metric('gauge', 'num_endpoint_slices', 'Slices that hold them.'),
    fewestSlices: metric('gauge', 'desired_endpoint_slices', 'Slices that would hold them if packed perfectly.'),
  };
  return [shared, metric];
}

/** Leftovers have no summary, and no share in the gauges. */
export function measureShared(
  { measure }: Pick<ActorScope, 'measure'>,
  metrics: Shared,
  made: Written['made'],
  total: Partial<SlicesSummary['total']> = {},
): void {
  for (const field of ['endpoints', 'slices', 'fewestSlices'] as const) measure(metrics[field], total[field] ?? 0);
  for (const { verb } of made) measure(metrics.changes, 1, { operation: verb });
}

/** 15 bounds for a histogram, each twice the one before. */
export function doubling(first: number): Pick<Metric, 'buckets'> {
  return { buckets: Array.from({ length: 15 }, (_, step) => first * 2 ** step) };
}
