import { setTimeout as sleep } from 'node:timers/promises';
import { eventually } from '../../cluster/harness/eventually.ts';
import type { Troupe } from '../../cluster/harness/troupe.ts';
import { requireNone, sliceFaults } from '../cluster/faults.ts';
import { Layout, range, SHAPES, scaled } from '../cluster/layout.ts';
import { SeededCluster } from '../cluster/seeded-cluster.ts';
import { Published } from '../measure/published.ts';
import { median } from '../measure/statistics.ts';
import { now } from '../measure/timing.ts';
import { progress } from '../report/progress.ts';
import { against, table } from '../report/table.ts';
import type { Settings } from '../settings.ts';

const RETRY_PERIOD_MS = 2000;
/** A lapse may take the lease duration and one retry period. */
const TARGET_MS = { SIGTERM: 1000, SIGKILL: 15_000 + RETRY_PERIOD_MS };
const PATIENCE_MS = 600_000;

async function atRest(troupe: Troupe): Promise<void> {
  await troupe.ready();
  await troupe.until(async () => {
    const { samples } = await troupe.metrics();
    const busy = ({ labels: { state }, value }) => value > 0 && state !== 'idle' && state !== 'observing';
    return !samples.filter(({ name }) => name === 'troupe_actors').some(busy);
  }, PATIENCE_MS);
}

async function measure(cluster: SeededCluster, repeats: number): Promise<Record<keyof typeof TARGET_MS, number[]>> {
  const { plane, api, layout, readiness } = cluster;
  const published = new Published();
  await api.watch('endpointslices', '', ({ type, object }) => published.onSlice(type, object));
  const start = () => plane.startTroupe(['run', '--mode=replace']);
  progress.step('cold start');
  let leader = await start();
  await eventually(() => published.pods.size === layout.pods, { timeout: PATIENCE_MS });

  const times = { SIGTERM: [] as number[], SIGKILL: [] as number[] };
  for (const round of range(repeats)) {
    for (const signal of ['SIGTERM', 'SIGKILL'] as const) {
      progress.step(`${signal}, run ${round + 1} of ${repeats}`);
      const standby = await start();
      await Promise.all([atRest(leader), atRest(standby)]);
      // The signal falls anywhere between two renewals.
      await sleep(RETRY_PERIOD_MS * (1 + Math.random()));
      const pod = layout.pods - 1;
      const ready = !readiness.get(pod);
      const signalledAt = now();
      process.kill(leader.pid!, signal);
      // From here on, only the successor can publish a change.
      while (leader.running && !leader.stderr.includes('"msg":"stopping"')) await sleep(1);
      const [seenAt] = await Promise.all([
        published.whenPod(layout.pod(pod).name, ready),
        cluster.setReady(pod, ready),
      ]);
      times[signal].push(seenAt - signalledAt);
      await leader.exited;
      leader = standby;
    }
  }
  await atRest(leader);
  requireNone(sliceFaults(layout, readiness, await api.list('endpointslices')));
  return times;
}

/** From the signal that ends a leader to its standby's publishing a change, with default flags and all types. */
export async function failover({ repeats, scale }: Settings, report: (table: string) => void): Promise<void> {
  const layout = new Layout(scaled(SHAPES.wide, scale));
  progress.task('failover');
  const times = await SeededCluster.with(layout, (cluster) => measure(cluster, repeats));
  const rows = (['SIGTERM', 'SIGKILL'] as const).map((signal) => [
    signal,
    median(times[signal]),
    against(Math.max(...times[signal]), TARGET_MS[signal]),
  ]);
  report(table(`Failover (${layout.toString()})`, ['Signal', 'Median ms', 'Longest ms'], rows));
}
