import type { Metric } from '../../runtime/metric.ts';

export const driftMetrics: Readonly<Record<'drift' | 'lag', Metric>> = {
  drift: {
    type: 'gauge',
    name: 'troupe_drift',
    help: 'Differences between what is published and what should be, that have outlasted the grace period.',
    labels: ['type', 'kind'],
  },
  lag: {
    type: 'histogram',
    name: 'troupe_stock_lag_seconds',
    help: "From seeing a difference to seeing the stock controller's write that ends it.",
    labels: ['type'],
    buckets: [0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300],
  },
};
