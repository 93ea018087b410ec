import { setTimeout as sleep } from 'node:timers/promises';
import { Metrics } from '../../cluster/harness/metrics.ts';
import { Layout, range, SHAPES, scaled } from '../cluster/layout.ts';
import { podManifest } from '../cluster/manifests.ts';
import { SeededCluster } from '../cluster/seeded-cluster.ts';
import { CONTENDERS, Heat } from '../measure/heat.ts';
import { medians } from '../measure/statistics.ts';
import { takeTurns } from '../measure/take-turns.ts';
import { paced } from '../measure/timing.ts';
import { progress } from '../report/progress.ts';
import { against, type Cell, table } from '../report/table.ts';
import { type Settings, TYPES } from '../settings.ts';

const PODS_PER_SECOND = 10;
const KEYS = ['writes', 'sentMiB', 'watchedMiB'] as const;

/** The successor starts and turns ready; then the old Pod terminates and goes. */
async function replace(cluster: SeededCluster, old: number): Promise<void> {
  const { api, layout } = cluster;
  const successor = layout.pods + old;
  const { namespace, name } = layout.pod(old);
  await api.create('pods', namespace, podManifest(layout.pod(successor)));
  await sleep(1000);
  await cluster.setReady(successor, false);
  await sleep(2000);
  await cluster.setReady(successor, true);
  await api.delete('pods', namespace, name, { gracePeriodSeconds: 30 });
  await sleep(2000);
  await cluster.deletePod(old);
}

/** The API server's own count of slice writes, refused ones included, and of their bodies' bytes. */
async function served({ api }: SeededCluster) {
  const metrics = new Metrics(await api.request('GET', '/metrics'));
  const resource = 'endpointslices';
  const counts = ['POST', 'PUT', 'PATCH', 'DELETE'].map((verb) =>
    metrics.sum('apiserver_request_total', { resource, verb }),
  );
  const bytes = metrics.sum('apiserver_request_body_size_bytes_sum', { resource });
  return { writes: counts.reduce((a, b) => a + b), bytes };
}

async function measure(heat: Heat) {
  const { cluster } = heat;
  const { contender } = await heat.coldStart();
  await contender.idle();

  const path = '/apis/discovery.k8s.io/v1/endpointslices';
  const { resourceVersion } = (await cluster.api.request('GET', `${path}?limit=1`)).metadata;
  let watched = 0;
  const watch = cluster.api.protobuf(`${path}?watch=true&resourceVersion=${resourceVersion}`);
  watch.on('data', (chunk) => (watched += chunk.length));
  const before = await served(cluster);
  const rollout = paced('rolling update', range(cluster.layout.pods), PODS_PER_SECOND, (pod) => replace(cluster, pod));
  await contender.during('rolling update', rollout);
  await heat.verify(contender);
  const after = await served(cluster);
  if (watch.closed) throw new Error('The watch that counts bytes ended early.');
  watch.close();
  return {
    writes: after.writes - before.writes,
    sentMiB: (after.bytes - before.bytes) / 2 ** 20,
    watchedMiB: watched / 2 ** 20,
  };
}

/**
 * What replacing every Pod of a Service costs the API server and each watcher. Ten times a second a Pod is created,
 * gets its address after 1 s and turns ready 2 s later; an old one then terminates for 2 s. A watcher's bytes are those
 * of a protobuf watch, like kube-proxy's. A controller that falls behind merges changes, and so writes less.
 */
export async function rollingUpdate(settings: Settings, report: (table: string) => void): Promise<void> {
  const { contenders, repeats, scale, profile } = settings;
  const layout = new Layout(scaled({ ...SHAPES.deep, podsPerService: 1000 }, scale));
  progress.task('rolling update');
  const runs = await SeededCluster.with(layout, (cluster) =>
    takeTurns('rolling update', contenders, repeats, (who) =>
      Heat.run(cluster, { who, controllers: TYPES.endpointslice, profile }, measure),
    ),
  );
  const middle = new Map([...runs].map(([who, figures]) => [who, medians(figures)]));
  const rows: Cell[][] = [...middle].map(([who, figures]) => [CONTENDERS[who], ...KEYS.map((key) => figures[key])]);
  const [troupe, tuned] = [middle.get('troupe'), middle.get('tuned')];
  if (troupe && tuned) rows.push(['troupe ÷ tuned', ...KEYS.map((key) => against(troupe[key] / tuned[key], 1))]);
  const columns = ['Who', 'Slice writes', 'MiB sent to the server', 'MiB sent to each watcher'];
  report(table(`Rolling update (${layout.toString()})`, columns, rows));
}
