import type { Json } from '../../cluster/harness/api.ts';
import { eventually } from '../../cluster/harness/eventually.ts';
import { Layout, range, SHAPES, scaled } from '../cluster/layout.ts';
import { podManifest } from '../cluster/manifests.ts';
import { SeededCluster } from '../cluster/seeded-cluster.ts';
import { wholeRuns } from '../measure/whole-runs.ts';
import { progress } from '../report/progress.ts';
import { against, table } from '../report/table.ts';
import type { Settings } from '../settings.ts';

/** One Service in this many has no ready Pod. */
const BROKEN_EVERY = 100;

async function inBatches(what: string, items: number[], action: (item: number) => Promise<unknown>): Promise<void> {
  for (let done = 0; done < items.length; done += 20) {
    progress.step(what, done, items.length);
    await Promise.all(items.slice(done, done + 20).map(action));
  }
}

/** A Deployment for each Service, and the ReplicaSet that its Pods name. */
function addWorkloads({ api, layout }: SeededCluster): Promise<void> {
  const { services, podsPerService: replicas } = layout.shape;
  return inBatches('creating workloads', range(services), async (n) => {
    const { name, namespace } = layout.service(n);
    const { metadata: pod, spec: podSpec } = podManifest({ ...layout.pod(n * replicas), node: '' });
    const { labels, annotations, ownerReferences } = pod;
    const spec = {
      replicas,
      selector: { matchLabels: labels },
      template: { metadata: { labels, annotations }, spec: podSpec },
    };
    const { metadata } = await api.create('apps/v1/deployments', namespace, { metadata: { name }, spec });
    const owner = { ...ownerReferences[0], kind: 'Deployment', name, uid: metadata.uid };
    await api.create('apps/v1/replicasets', namespace, {
      metadata: { name: ownerReferences[0].name, ownerReferences: [owner] },
      spec,
    });
    const status = { replicas, readyReplicas: n % BROKEN_EVERY === 0 ? 0 : replicas };
    await api.patch('apps/v1/replicasets', namespace, `${ownerReferences[0].name}/status`, { status });
  });
}

async function measure(cluster: SeededCluster, { repeats, profile }: Settings) {
  const { plane, api, layout } = cluster;
  const { services, podsPerService } = layout.shape;
  await addWorkloads(cluster);
  const unready = range(layout.pods).filter((pod) => layout.serviceOf(pod) % BROKEN_EVERY === 0);
  await inBatches('breaking Services', unready, (pod) => cluster.setReady(pod, false));
  const check = ['check', '-A', '--fail-on=never', '--kubeconfig', plane.kubeconfig];
  const flags = profile ? ['--cpu-prof', `--cpu-prof-dir=${profile()}`] : [];

  progress.step('publishing endpoints');
  // The stock controller's time grows with Services times Pods.
  const troupe = await plane.startTroupe([
    'run',
    '--mode=replace',
    '--controllers=endpointslice,endpoints',
    '--leader-elect=false',
  ]);
  const count = async (resource: string) =>
    (await api.list(resource, layout.namespace(0), { resourceVersion: '0' })).length;
  await eventually(async () => (await count('endpointslices')) >= services && (await count('endpoints')) >= services, {
    interval: 3000,
    timeout: 900_000,
  });
  await troupe.stop();

  progress.step('checking');
  return wholeRuns(
    check,
    repeats,
    (answer) => {
      const own = answer.findings.filter(
        ({ service, severity }: Json) => service?.startsWith('team-') && severity !== 'info',
      );
      const [checked, broken] = [answer.services.length, unready.length / podsPerService];
      if (
        checked >= services &&
        own.length === broken &&
        own.every(({ reason }: Json) => reason === 'NoReadyEndpoints')
      )
        return;
      throw new Error(
        `check made ${own.length} findings on ${checked} Services, where ${broken} are broken: ${own.at(-1)?.message}`,
      );
    },
    flags,
  );
}

/** `troupe check -A` on a cluster of 1,000 Services and 10,000 Pods, and on one of ten times that, all in one namespace. */
export async function check(settings: Settings, report: (table: string) => void): Promise<void> {
  progress.task('check');
  const rows = [];
  for (const times of [1, 10]) {
    const layout = new Layout(scaled(SHAPES.wide, times * settings.scale));
    const { seconds, cpuS, peakMiB } = await SeededCluster.with(layout, (cluster) => measure(cluster, settings));
    const size = Math.max(1, layout.shape.services / 1000);
    rows.push([layout.shape.services, layout.pods, against(seconds, 3 * size), cpuS, against(peakMiB, 200 * size)]);
  }
  report(table('troupe check -A', ['Services', 'Pods', 'Seconds', 'CPU s', 'Peak MiB'], rows));
}
