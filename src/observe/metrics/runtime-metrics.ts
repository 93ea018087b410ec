import { Registry } from 'prom-client';
import { driftMetrics } from '../drift/drift-metrics.ts';
import { ApiError } from '../../kube/api-error.ts';
import type { Labels } from '../../kube/kind.ts';
import { resourceName } from '../../kube/resource-name.ts';
import { type BusEvents, TROUBLES } from '../../runtime/bus.ts';
import type { Metric } from '../../runtime/metric.ts';
import { RIVAL_MANAGERS } from '../../runtime/writes/rivalry.ts';
import type { ObservedRuntime } from '../observed-runtime.ts';
import { outageMetrics } from '../outages/outage-metrics.ts';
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
export function runtimeMetrics(runtime: ObservedRuntime): RuntimeMetrics {
  const types = [...runtime.pools.values()].map(({ type }) => type);
  const queues = new Map(types.map((type) => [type.name, queueLabels(type)]));
  const byType = types.map(({ name }) => ({ type: name }));
  const registry = new Registry();
  const meters = new Map<string, Meter>();
  const meterOf = (metric: Metric, known?: Labels[]): Meter => {
    let meter = meters.get(metric.name);
    if (!meter) meters.set(metric.name, (meter = addMeter(registry, metric, known)));
    return meter;
  };
  const counter = (name: string, help: string, known: Labels[]): Meter =>
    addMeter(registry, { type: 'counter', name, help, labels: Object.keys(known[0] ?? {}) }, known);
  const histogram = (name: string, help: string): Meter => {
    const [label, buckets] = name.startsWith('workqueue') ? ['name', STOCK_QUEUE_BUCKETS] : ['type', LATENCY_BUCKETS];
    return addMeter(registry, { type: 'histogram', name, help, labels: [label], buckets });
  };
  const byManager = byType.flatMap(({ type }) => RIVAL_MANAGERS.map((manager) => ({ type, manager })));
  const byReason = byType.flatMap(({ type }) => TROUBLES.map((reason) => ({ type, reason })));

  const queued = histogram('workqueue_queue_duration_seconds', 'The wait in the work queue.');
  const worked = histogram('workqueue_work_duration_seconds', 'The length of a sync.');
  const retries = counter('workqueue_retries_total', 'Plans and live reads that are retried.', [...queues.values()]);
  const failedRetries = counter('troupe_write_failed_retries_total', 'Retries that failed once more.', byType);
  const waited = histogram('troupe_queue_wait_seconds', 'The wait in the work queue, in finer buckets.');
  const restarts = counter('troupe_actor_restarts_total', 'Crashes, each of which leads to a restart.', byType);
  const rivals = counter('troupe_rival_writes_total', 'Writes to our objects by another controller.', byManager);
  const troubles = counter('troupe_troubles_total', 'Slow writes, long plans and throttling.', byReason);
  const writing = histogram('troupe_write_duration_seconds', 'From sending a write to its answer.');
  const labels = ['type', 'resource', 'verb', 'result'];
  const writes = meterOf({ type: 'counter', name: 'troupe_writes_total', help: 'Write requests, by result.', labels });

  for (const reading of statusReadings(runtime)) addReading(registry, reading);
  addProcessMetrics(registry);

  for (const type of types) type.metrics?.forEach((metric) => meterOf(metric));
  for (const metric of Object.values(outageMetrics)) meterOf(metric);
  const watched = runtime.drift.types.map((type) => ({ type }));
  if (watched.length > 0) for (const metric of Object.values(driftMetrics)) meterOf(metric, watched);

  const listeners: Partial<BusEvents> = {
    measure: ({ metric, value, labels }) => meterOf(metric)(value, labels),
    work({ type, waitedMs, workedMs }) {
      queued(waitedMs / 1000, queues.get(type));
      worked(workedMs / 1000, queues.get(type));
      waited(waitedMs / 1000, { type });
    },
    write({ actor: { type }, kind, write: { verb }, error, durationMs }) {
      const result = !error ? 'ok' : error instanceof ApiError ? String(error.status) : 'unanswered';
      writes(1, { type, resource: resourceName(kind), verb, result });
      writing(durationMs / 1000, { type });
    },
    retry({ actor: { type }, failures }) {
      retries(1, queues.get(type));
      // A single failure, such as a conflict, is ordinary.
      if (failures > 1) failedRetries(1, { type });
    },
    rival: ({ actor: { type }, manager }) => rivals(1, { type, manager }),
    trouble: ({ actor: { type }, reason }) => troubles(1, { type, reason }),
    crash: ({ actor: { type } }) => restarts(1, { type }),
  };
  return { registry, listeners };
}
