import { Counter, Gauge, Histogram, type Registry } from 'prom-client';
import type { Labels } from '../../kube/kind.ts';
import { NO_LABELS } from '../../base/labels.ts';
import type { Metric } from '../../runtime/metric.ts';

/** Counts, observes, or for a gauge adds. */
export type Meter = (value: number, labels?: Labels) => void;

/** A gauge or counter that is read at each scrape, so that it has no series for what is gone. */
export interface Reading extends Metric {
  readonly type: 'counter' | 'gauge';
  read(add: Meter): void;
}

/** What is left of a sum of fractions once all are taken back. */
const ROUNDING = 1e-9;
/** Measurements wait for a scrape or for this many, as prom-client's code is out of the CPU's caches between changes. */
const BATCH = 128;

/** A metric that events feed. The series in `known` start at zero, without which no rate shows their first rise. */
export function addMeter(registry: Registry, metric: Metric, known: readonly Labels[] = []): Meter {
  if (metric.type === 'gauge') return addSum(registry, metric);
  const pending: [Labels, number][] = [];
  const collect = (): void => {
    for (const [labels, value] of pending.splice(0)) {
      if (target instanceof Counter) target.inc(labels, value);
      else target.observe(labels, value);
    }
  };
  const config = { ...configOf(registry, metric), collect, ...(metric.buckets && { buckets: [...metric.buckets] }) };
  const target: Counter | Histogram = metric.type === 'counter' ? new Counter(config) : new Histogram(config);
  for (const labels of known) {
    if (target instanceof Counter) target.inc(labels, 0);
    else target.zero(labels);
  }
  return (value, labels = NO_LABELS) => {
    check(metric, value, labels);
    if (pending.push([{ ...labels }, value]) === BATCH) collect();
  };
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
    check(metric, value, given);
    const key = names.map((name) => given[name]).join('\0');
    const sum = sums.get(key) ?? { labels: given, total: 0 };
    sum.total += value;
    if (Math.abs(sum.total) < ROUNDING) sums.delete(key);
    else sums.set(key, sum);
  };
}

/** Any of these would spoil the metric for good, or a whole scrape. */
function check({ type, name, labels: declared }: Metric, value: number, labels: Labels): void {
  if (!Number.isFinite(value) || (type === 'counter' && value < 0)) {
    throw new RangeError(`the ${type} ${name} cannot ${type === 'gauge' ? 'be' : 'take'} ${value}`);
  }
  for (const label in labels) {
    if (!declared?.includes(label)) throw new RangeError(`the ${type} ${name} declares no label "${label}"`);
  }
}

function configOf(
  registry: Registry,
  { name, help, labels = [] }: Metric,
): { name: string; help: string; labelNames: readonly string[]; registers: Registry[] } {
  return { name, help, labelNames: labels, registers: [registry] };
}
