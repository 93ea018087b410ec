import { Registry } from 'prom-client';
import { driftMetrics } from '../drift/drift-metrics.ts';
import { ApiError } from '../kube/api-error.ts';
import { resourceName } from '../kube/resource-name.ts';
import type { BusEvents } from '../runtime/bus.ts';
import type { Metric } from '../runtime/metric.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { addMeter, addReading, type Meter } from './meters.ts';
import { addProcessMetrics } from './process-metrics.ts';
import { queueLabels, statusReadings } from './status-readings.ts';

export interface RuntimeMetrics {
  readonly registry: Registry;
  /** For the runtime's bus. */
  readonly listeners: Partial<BusEvents>;
}

const STOCK_QUEUE_BUCKETS = [1e-8, 1e-7, 1e-6, 1e-5, 1e-4, 1e-3, 0.01, 0.1, 1, 10];
const LATENCY_BUCKETS = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60];

/** The runtime's metrics, its types' and the process's. A metric that no type declares appears when first measured. */
export function runtimeMetrics(runtime: Runtime): RuntimeMetrics {
  const registry = new Registry();
  const meters = new Map<string, Meter>();
  const meterOf = (metric: Metric): Meter => {
    let meter = meters.get(metric.name);
    if (!meter) meters.set(metric.name, (meter = addMeter(registry, metric)));
    return meter;
  };
  const counter = (name: string, help: string, labels: string[]): Meter =>
    addMeter(registry, { type: 'counter', name, help, labels });
  const histogram = (name: string, help: string, labels: string[], buckets = LATENCY_BUCKETS): Meter =>
    addMeter(registry, { type: 'histogram', name, help, labels, buckets });

  const queued = histogram('workqueue_queue_duration_seconds', 'The wait for a turn.', ['name'], STOCK_QUEUE_BUCKETS);
  const worked = histogram('workqueue_work_duration_seconds', 'The length of a turn.', ['name'], STOCK_QUEUE_BUCKETS);
  const retries = counter('workqueue_retries_total', 'Plans and live reads that are tried again.', ['name']);
  const waited = histogram('troupe_queue_wait_seconds', 'The wait for a turn, in finer buckets.', ['type']);
  const restarts = counter('troupe_actor_restarts_total', 'Crashes, each of which leads to a restart.', ['type']);
  const writes = counter('troupe_writes_total', 'Write requests, by result.', ['type', 'resource', 'verb', 'result']);
  const rivals = counter('troupe_rival_writes_total', 'Writes to our objects by another controller.', [
    'type',
    'manager',
  ]);
  const writing = histogram('troupe_write_duration_seconds', 'From sending a write to its answer.', ['type']);
  for (const reading of statusReadings(runtime)) addReading(registry, reading);
  addProcessMetrics(registry);

  const types = [...runtime.pools.values()].map(({ type }) => type);
  const queues = new Map(types.map((type) => [type.name, queueLabels(type)]));
  for (const type of types) {
    // A counter must be seen at zero for its first rise to show in a rate.
    retries(0, queues.get(type.name));
    restarts(0, { type: type.name });
    type.metrics?.forEach(meterOf);
  }
  if (runtime.drift.types.length > 0) Object.values(driftMetrics).forEach(meterOf);

  const listeners: Partial<BusEvents> = {
    measure: ({ metric, value, labels }) => meterOf(metric)(value, labels),
    turn({ type, waitedMs, workedMs }) {
      queued(waitedMs / 1000, queues.get(type));
      worked(workedMs / 1000, queues.get(type));
      waited(waitedMs / 1000, { type });
    },
    write({ actor: { type }, kind, write: { verb }, error, durationMs }) {
      const result = !error ? 'ok' : error instanceof ApiError ? String(error.status) : 'unanswered';
      writes(1, { type, resource: resourceName(kind), verb, result });
      writing(durationMs / 1000, { type });
    },
    retry: ({ actor }) => retries(1, queues.get(actor.type)),
    rival: ({ actor: { type }, manager }) => rivals(1, { type, manager }),
    crash: ({ actor: { type } }) => restarts(1, { type }),
  };
  return { registry, listeners };
}
