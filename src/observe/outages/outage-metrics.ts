import type { Outage, OutageChange } from '../../endpoints/outage.ts';
import type { BusEvents } from '../../runtime/bus.ts';
import type { Metric } from '../../runtime/metric.ts';

const labels = ['namespace', 'service'];

export const outageMetrics: Readonly<Record<'down' | 'covered' | 'count' | 'length', Metric>> = {
  down: { type: 'gauge', name: 'troupe_service_down', help: '1 for each Service that has an outage now.', labels },
  covered: {
    type: 'gauge',
    name: 'troupe_service_covered',
    help: '1 for each Service that has an outage now, while something else takes its traffic.',
    labels,
  },
  count: { type: 'counter', name: 'troupe_service_outages_total', help: 'Outages that have begun.' },
  length: {
    type: 'histogram',
    name: 'troupe_service_outage_duration_seconds',
    help: 'The length of each outage that has ended.',
    buckets: [1, 5, 15, 30, 60, 120, 300, 900, 1800, 3600, 14_400, 86_400],
  },
};

/** What a change adds to each metric. */
export function measuresOf(change: OutageChange, outage: Outage): Parameters<BusEvents['measure']>[0][] {
  const { namespace, service, covered, end } = outage;
  const steps: Record<OutageChange, Partial<Record<keyof typeof outageMetrics, number>>> = {
    began: { down: 1, count: 1, ...(covered && { covered: 1 }) },
    explained: {},
    covered: { covered: 1 },
    uncovered: { covered: -1 },
    ended: { down: -1, length: end?.downSeconds, ...(covered && { covered: -1 }) },
  };
  return Object.entries(steps[change]).map(([name, value]) => {
    const metric = outageMetrics[name as keyof typeof outageMetrics];
    return { metric, value, labels: metric.labels && { namespace, service } };
  });
}
