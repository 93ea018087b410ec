import type { Json } from '../../cluster/harness/api.ts';
import { Layout } from '../cluster/layout.ts';
import { SeededCluster } from '../cluster/seeded-cluster.ts';
import { wholeRuns } from '../measure/whole-runs.ts';
import { progress } from '../report/progress.ts';
import { against, table } from '../report/table.ts';
import type { Settings } from '../settings.ts';

const LIVE = new Layout({ nodes: 100, namespaces: 1, services: 1, podsPerService: 3000 });

export function explainRuns(layout: Layout, args: string[], repeats: number) {
  const { namespace, name } = layout.service(0);
  return wholeRuns(['explain', `${namespace}/${name}`, ...args], repeats, ({ pods }) => {
    const ready = pods.filter((row: Json) => row.ready).length;
    if (ready !== layout.shape.podsPerService) throw new Error(`explain found ${ready} ready Pods`);
  });
}

/** `troupe explain` on a large Service in a cluster. */
export function explain({ repeats }: Settings, report: (table: string) => void): Promise<void> {
  progress.task('explain');
  return SeededCluster.with(LIVE, async ({ plane, api }) => {
    const { namespace, name } = LIVE.service(0);
    const stock = await plane.startStock();
    await stock.until(async () => (await api.slicesOf(namespace, name)).length >= LIVE.pods / 100);
    await stock.kill();
    const live = await explainRuns(LIVE, ['--kubeconfig', plane.kubeconfig], repeats);
    const rows = [[LIVE.pods, against(live.seconds, 1), live.cpuS, live.peakMiB]];
    report(table('troupe explain', ['Pods', 'Seconds', 'CPU s', 'Peak MiB'], rows));
  });
}
