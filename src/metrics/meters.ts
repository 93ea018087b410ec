import { Counter, Gauge, Histogram, type Registry } from 'prom-client';
import type { Labels } from '../kube/kind.ts';
import type { Metric } from '../runtime/metric.ts';

/** Counts, observes, or for a gauge adds. */
export type Meter = (value: number, labels?: Labels) => void;

/** A gauge or counter that is read at each scrape, so that it has no series for what is gone. */
export interface Reading extends Metric {
  readonly type: 'counter' | 'gauge';
  read(add: Meter): void;
}

/** What is left of a sum of fractions once all are taken back. */
const ROUNDING = 1e-9;

/** A metric that events feed. */
export function addMeter(registry: Registry, metric: Metric): Meter {
  if (metric.type === 'gauge') return addSum(registry, metric);
  if (metric.type === 'counter') {
    const counter = new Counter(configOf(registry, metric));
    return (value, labels = {}) => counter.inc(labels, value);
  }
  const histogram = new Histogram({
    ...configOf(registry, metric),
    ...(metric.buckets && { buckets: [...metric.buckets] }),
  });
  return (value, labels = {}) => histogram.observe(labels, value);
}

export function addReading(registry: Registry, reading: Reading): void {
  const collect = (): void => {
    metric.reset();
    reading.read((value, labels = {}) => metric.inc(labels, value));
  };
  const config = { ...configOf(registry, reading), collect };
  const metric: Counter | Gauge = reading.type === 'counter' ? new Counter(config) : new Gauge(config);
}

/** A labelled series ends when its sum is back at zero. */
function addSum(registry: Registry, metric: Metric): Meter {
  const names = metric.labels ?? [];
  const sums = new Map<string, { labels: Labels; total: number }>();
  addReading(registry, {
    ...metric,
    type: 'gauge',
    read: (add) => sums.forEach(({ total, labels }) => add(total, labels)),
  });
  return (value, given = {}) => {
    // Either would spoil the sum for good, and an undeclared label every scrape.
    if (!Number.isFinite(value)) throw new RangeError(`the gauge ${metric.name} cannot be ${value}`);
    const stray = Object.keys(given).find((name) => !names.includes(name));
    if (stray !== undefined) throw new RangeError(`the gauge ${metric.name} declares no label "${stray}"`);
    const key = names.map((name) => given[name]).join('\0');
    const sum = sums.get(key) ?? { labels: given, total: 0 };
    sum.total += value;
    if (Math.abs(sum.total) < ROUNDING) sums.delete(key);
    else sums.set(key, sum);
  };
}

function configOf(
  registry: Registry,
  { name, help, labels = [] }: Metric,
): { name: string; help: string; labelNames: readonly string[]; registers: Registry[] } {
  return { name, help, labelNames: labels, registers: [registry] };
}
