import { performance } from 'node:perf_hooks';
import { collectDefaultMetrics, type Registry } from 'prom-client';
import { droppedLines } from '../log/lossy-output.ts';
import { addReading } from './meters.ts';

/** prom-client's `process_*` and `nodejs_*`, but for those that would wake an idle process 100 times a second. */
export function addProcessMetrics(registry: Registry): void {
  collectDefaultMetrics({ register: registry, eventLoopMonitoringPrecision: 3_600_000 });
  for (const { name } of registry.getMetricsAsArray()) {
    // The second kind are gauges named like counters, which promtool refuses.
    if (/^nodejs_(eventloop_lag_\w+_seconds|active_\w+_total)$/.test(name)) registry.removeSingleMetric(name);
  }
  addReading(registry, {
    type: 'counter',
    name: 'troupe_log_dropped_lines_total',
    help: 'Lines of standard error and output that were dropped while their reader was behind.',
    read: (add) => add(droppedLines(process.stderr) + droppedLines(process.stdout)),
  });
  addReading(registry, {
    type: 'counter',
    name: 'nodejs_eventloop_busy_seconds_total',
    help: 'Time for which the event loop was not idle. A rate near 1 means that the process is saturated.',
    read: (add) => add(performance.eventLoopUtilization().active / 1000),
  });
}
