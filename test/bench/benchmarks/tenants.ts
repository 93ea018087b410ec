import { join } from 'node:path';
import { ControlPlane } from '../../cluster/harness/control-plane.ts';
import { eventually } from '../../cluster/harness/eventually.ts';
import { Stock } from '../../cluster/harness/stock.ts';
import { Layout, range, scaled } from '../cluster/layout.ts';
import { Contender } from '../measure/contender.ts';
import { now } from '../measure/timing.ts';
import { record } from '../replay/recording.ts';
import { Replay } from '../replay/replay.ts';
import { progress } from '../report/progress.ts';
import { against, type Cell, figure, table } from '../report/table.ts';
import type { Settings } from '../settings.ts';
import { oneService } from './limits.ts';

type Case = (plane: ControlPlane, size: (count: number) => number) => Promise<Cell[][]>;

const FLOW_CONTROL = 'flowcontrol.apiserver.k8s.io/v1';
const addressOf = (n: number) => `10.7.${n >> 8}.${n & 255}`;

async function inBatches(count: number, make: (n: number) => Promise<unknown>): Promise<void> {
  for (let from = 0; from < count; from += 20)
    await Promise.all(range(Math.min(20, count - from)).map((n) => make(from + n)));
}

function troupeOn(
  plane: ControlPlane,
  namespaces: string[],
  controllers = ['endpointslice', 'endpoints'],
  user = 'troupe',
) {
  const flags = namespaces.map((namespace) => `--namespace=${namespace}`);
  return Contender.troupe({ kubeconfig: plane.kubeconfigFor(user), controllers, flags, probe: true });
}

/** One Pod that every Service selects turns unready, while the controller's priority level has few seats and no queue. */
const tightPriority: Case = async (plane, size) => {
  const { api } = plane;
  const [namespace, services] = [await api.createNamespace(), size(300)];
  await plane.kubectl('create', 'clusterrolebinding', 'alice', '--clusterrole=cluster-admin', '--user=alice');
  const limited = {
    nominalConcurrencyShares: 1,
    lendablePercent: 0,
    borrowingLimitPercent: 0,
    limitResponse: { type: 'Reject' },
  };
  await api.create(`${FLOW_CONTROL}/prioritylevelconfigurations`, '', {
    metadata: { name: 'tight' },
    spec: { type: 'Limited', limited },
  });
  await api.createPod(namespace, { name: 'pod', node: 'node', ips: [addressOf(1)], labels: { app: 'all' } });
  await inBatches(services, (n) => api.createService(namespace, `s${n}`, { selector: { app: 'all' } }));
  const ready = new Set<string>();
  const watch = await api.watch('endpointslices', namespace, ({ object }) => {
    ready[object.endpoints?.[0]?.conditions.ready ? 'add' : 'delete'](object.metadata.name);
  });
  const until = (count: number) =>
    eventually(() => ready.size === count || Promise.reject(new Error(`${ready.size} are ready`)), {
      interval: 10,
      timeout: 300_000,
    });
  const all = { verbs: ['update'], apiGroups: ['*'], resources: ['*'], namespaces: ['*'] };
  const rules = [{ subjects: [{ kind: 'User', user: { name: 'alice' } }], resourceRules: [all] }];
  const seconds = async (contender: Contender) => {
    await api.setPod(namespace, 'pod', { ready: true });
    await until(services);
    const spec = { priorityLevelConfiguration: { name: 'tight' }, matchingPrecedence: 500, rules };
    await api.create(`${FLOW_CONTROL}/flowschemas`, '', { metadata: { name: 'tight' }, spec });
    await contender.idle();
    const from = now();
    await api.setPod(namespace, 'pod', { ready: false });
    await until(0);
    const took = (now() - from) / 1000;
    await Promise.all([contender.stop(), api.delete(`${FLOW_CONTROL}/flowschemas`, '', 'tight')]);
    return took;
  };
  const place = { kubeconfig: plane.kubeconfigFor('alice'), certDir: join(plane.dir, 'stock'), port: 0 };
  const startStock = () =>
    new Stock(plane.binaries['kube-controller-manager'], place, {
      controllers: ['endpointslice'],
      tuned: false,
      args: ['--kube-api-qps=5000', '--kube-api-burst=5000'],
    });
  const stock = await seconds(new Contender(now(), startStock()));
  const troupe = await seconds(troupeOn(plane, [namespace], ['endpointslice'], 'alice'));
  watch.stop();
  const what = `${services} Services change under a tight priority level: ${figure(troupe)} s ÷ the stock ${figure(stock)} s`;
  return [[what, against(troupe / stock, 1)]];
};

const manyPorts: Case = async (plane, size) => {
  const { api } = plane;
  const [namespace, pods] = [await api.createNamespace(), size(500)];
  const ports = range(size(5000)).map((n) => ({ name: `p${n}`, port: n + 1 }));
  await inBatches(pods, (n) =>
    api.createPod(namespace, { name: `p${n}`, node: 'node', ips: [addressOf(n)], labels: { app: 'web' } }),
  );
  await api.createService(namespace, 'web', { ports });
  const troupe = troupeOn(plane, [namespace]);
  await troupe.cachesComplete();
  await troupe.idle();
  await troupe.longestBlockMs();
  await api.patch('services', namespace, 'web', { metadata: { labels: { a: 'b' } } });
  await troupe.idle();
  const slices = await api.slicesOf(namespace, 'web');
  if (slices.filter(({ metadata }) => metadata.labels.a).length !== Math.ceil(pods / 100))
    throw new Error('The slices lack the label.');
  const what = `A label change with ${ports.length} ports and ${pods} Pods`;
  const rows = [
    [`${what}: longest block in ms`, against(await troupe.longestBlockMs(), 200)],
    [`${what}: peak MiB`, against(troupe.peakMiB, 300)],
  ];
  await troupe.stop();
  return rows;
};

const manyNamespaces: Case = async (plane, size) => {
  const namespaces: string[] = [];
  await inBatches(size(200), async () => namespaces.push(await plane.api.createNamespace()));
  const troupe = troupeOn(plane, namespaces, ['*']);
  const seconds = ((await troupe.cachesComplete()) - troupe.startedAt) / 1000;
  await troupe.stop();
  return [[`Seconds until ready with ${namespaces.length} --namespace flags and every type`, against(seconds, 15)]];
};

/** In shadow mode, so that the writes do not hide the matching. */
const setSelectors: Case = async (plane, size) => {
  const { api } = plane;
  const [namespace, services] = [await api.createNamespace(), size(2000)];
  await inBatches(services, (n) =>
    api.createPod(namespace, { name: `p${n}`, node: 'node', ips: [addressOf(n)], labels: { app: `a${n}` } }),
  );
  const cpuMs = async (selectorOf: (n: number) => string) => {
    await inBatches(services, async (n) => {
      const metadata = { annotations: { 'kube-troupe.dev/selector': selectorOf(n) } };
      await api
        .patch('services', namespace, `s${n}`, { metadata })
        .catch(() => api.createService(namespace, `s${n}`, { selector: undefined, clusterIP: 'None' }, metadata));
    });
    const flags = [`--namespace=${namespace}`];
    const troupe = Contender.troupe({ kubeconfig: plane.kubeconfig, controllers: ['selector'], mode: 'shadow', flags });
    await troupe.cachesComplete();
    await troupe.idle();
    const used = troupe.cpuMs;
    await troupe.stop();
    return used;
  };
  const [one, two] = [await cpuMs((n) => `app=a${n}`), await cpuMs((n) => `app in (a${n},b${n})`)];
  return [[`CPU to start ${services} Services with \`app in (a,b)\` ÷ with \`app=a\``, against(two / one, 1.25)]];
};

async function longPlans({ scale, profile }: Settings): Promise<Cell[][]> {
  const layout = new Layout(scaled(oneService(50_000), scale));
  return Replay.run(await record(), layout, async (replay) => {
    const { troupe } = await replay.start(profile);
    const blocks = { 'at the start': await troupe.longestBlockMs(), 'as the Service changes': 0 };
    for (const hinted of [false, true]) {
      replay.setService(0, hinted);
      await troupe.idle();
    }
    blocks['as the Service changes'] = await troupe.longestBlockMs();
    replay.verify();
    return Object.entries(blocks).map(([when, ms]) => [
      `${layout.pods} Pods in one Service: longest block in ms, ${when}`,
      against(ms, 200),
    ]);
  });
}

/** What one large or throttled tenant costs the others. One run each. */
export async function tenants(settings: Settings, report: (table: string) => void): Promise<void> {
  progress.task('tenants');
  const rows = await longPlans(settings);
  const plane = await ControlPlane.start();
  try {
    await plane.api.createNode({ name: 'node' });
    for (const run of [tightPriority, manyPorts, manyNamespaces, setSelectors]) {
      rows.push(...(await run(plane, (count) => Math.ceil(count * settings.scale))));
    }
  } finally {
    await plane.stop();
  }
  report(table("One tenant's size", ['Figure', 'troupe'], rows));
}
