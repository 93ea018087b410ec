import { EventEmitter, once } from 'node:events';
import { eventually } from '../../cluster/harness/eventually.ts';
import { MANAGED_BY, SERVICE_NAME } from '../../oracle/snapshot.ts';
import { Layout, range, SHAPES, scaled } from '../cluster/layout.ts';
import { SeededCluster } from '../cluster/seeded-cluster.ts';
import { Contender } from '../measure/contender.ts';
import { Published } from '../measure/published.ts';
import { median, percentile } from '../measure/statistics.ts';
import { now } from '../measure/timing.ts';
import { progress } from '../report/progress.ts';
import { against, type Cell, table } from '../report/table.ts';
import type { Settings } from '../settings.ts';

const TARGET_MS = 250;
const OUTAGES = 100;
const PATIENCE_MS = 600_000;

/** Takes Services down one after another. The last Service is the fallback of all others. */
async function measure(cluster: SeededCluster, mode: 'alongside' | 'replace'): Promise<Cell[]> {
  const { plane, api, layout } = cluster;
  const { services, podsPerService } = layout.shape;
  const [published, covered] = [new Published(), new EventEmitter()];
  const watch = await api.watch('endpointslices', '', ({ type, object }) => {
    published.onSlice(type, object);
    const { labels } = object.metadata;
    if (type !== 'DELETED' && labels[MANAGED_BY] === 'fallback.kube-troupe.dev')
      covered.emit(labels[SERVICE_NAME], now());
  });
  const stock = mode === 'alongside' ? await plane.startStock() : undefined;
  const troupe = Contender.troupe({ kubeconfig: plane.kubeconfig, controllers: ['*'], mode });
  try {
    const covers = () => api.list('endpointslices', '', { labelSelector: `${MANAGED_BY}=fallback.kube-troupe.dev` });
    await troupe.during(
      'cold start',
      published.when(() => published.pods.size === layout.pods),
    );
    await troupe.cachesComplete();
    await eventually(async () => (await covers()).length === 0, { timeout: PATIENCE_MS });
    await troupe.idle();

    const [total, own] = [[] as number[], [] as number[]];
    for (const service of range(Math.min(OUTAGES, services - 1))) {
      const [last, ...others] = range(podsPerService).map((n) => service * podsPerService + n);
      const fail = (pod: number) =>
        Promise.all([published.whenPod(layout.pod(pod).name, false), cluster.setReady(pod, false)]);
      await troupe.during('outages', Promise.all(others.map(fail)));
      const sentAt = now();
      const outage = Promise.all([once(covered, layout.service(service).name), fail(last)]);
      const [[coveredAt], [downAt]] = await troupe.during('outages', outage);
      total.push(coveredAt - sentAt);
      own.push(coveredAt - downAt);
    }
    const whole = (await covers()).filter(({ endpoints }) => endpoints.length === podsPerService).length;
    if (whole !== total.length) throw new Error(`${whole} Services are covered, of ${total.length} that are down.`);
    return [mode, total.length, median(total), against(percentile(total, 99), TARGET_MS), median(own)];
  } finally {
    watch.stop();
    await Promise.all([troupe.stop(), stock?.kill()]);
  }
}

/** From sending the last Pod's unready status to seeing the fallback's slice, with all types running. */
export async function fallback({ scale }: Settings, report: (table: string) => void): Promise<void> {
  const shape = scaled(SHAPES.wide, scale);
  const layout = new Layout({ ...shape, services: Math.max(2, shape.services) });
  progress.task('fallback');
  const rows = await SeededCluster.with(layout, async (cluster) => {
    const others = range(layout.shape.services).map((n) => layout.service(n));
    const annotations = { 'kube-troupe.dev/fallback': others.pop().name };
    for (const { namespace, name } of others)
      await cluster.api.patch('services', namespace, name, { metadata: { annotations } });
    const alongside = await measure(cluster, 'alongside');
    await cluster.reset();
    return [alongside, await measure(cluster, 'replace')];
  });
  const columns = ['Mode', 'Outages', 'Median ms', 'p99 ms', "Median ms after the Service's own slice"];
  report(table(`From the last Pod to the fallback's slice (${layout.toString()})`, columns, rows));
}
