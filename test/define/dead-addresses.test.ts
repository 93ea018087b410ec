import { defineActor, endpointSlices, endpointsOfPod, podKind, serviceKind } from 'kube-troupe';
import { expect, test } from 'vitest';
import { selectorType } from '../../actors/selector/index.ts';
import { endpointSliceType } from '../../actors/endpointslice/index.ts';
import { startCatalog } from '../actors/catalog/rig.ts';
import { aNode, aPod, aService } from '../../src/testing.ts';
import { aWidget, refusing, start, widgetKind } from './rig.ts';

const MANAGER = 'endpointslice.kubernetes.io/managed-by';
const ready = (cluster) =>
  cluster
    .list('EndpointSlice')
    .flatMap((s) =>
      (s.endpoints ?? [])
        .filter((e) => e.conditions.ready)
        .map((e) => `${String(s.metadata.labels[MANAGER])} ${e.targetRef?.name ?? e.addresses[0]}`),
    )
    .sort((a, b) => a.localeCompare(b));
const stockSlice = (service, pods) => ({
  apiVersion: 'discovery.k8s.io/v1',
  kind: 'EndpointSlice',
  addressType: 'IPv4',
  metadata: {
    name: 'web-stock',
    namespace: 'default',
    labels: { [MANAGER]: 'endpointslice-controller.k8s.io', 'kubernetes.io/service-name': 'web' },
    ownerReferences: [{ apiVersion: 'v1', kind: 'Service', name: 'web', uid: service.metadata.uid, controller: true }],
  },
  endpoints: pods.map((p) => ({
    addresses: [p.status.podIP],
    conditions: { ready: true, serving: true, terminating: false },
    targetRef: { kind: 'Pod', namespace: 'default', name: p.metadata.name, uid: p.metadata.uid },
  })),
});
const annotations = { 'kube-troupe.dev/selector': 'app=web' };

test('stock leftovers follow their Pods while our slices are refused', async () => {
  const intercept = refusing(({ method, path }) => method === 'POST' && path.includes('endpointslices') && 403);
  const { bed, cluster } = start(selectorType(), { mode: 'alongside', intercept });
  cluster.create(aNode('node-1'));
  const pods = [cluster.create(aPod('web-1')), cluster.create(aPod('web-2'))];
  cluster.create(stockSlice(cluster.create(aService('web', { selector: null, annotations })), pods));
  await bed.clock.advance(5000);
  cluster.delete('Pod', 'default', 'web-1');
  await bed.clock.advance(600_000);
  expect(ready(cluster)).toEqual(['endpointslice-controller.k8s.io web-2']);
});

test('way back: our slices stay while the stock slice is empty', async () => {
  const { bed, cluster } = start(selectorType(), { mode: 'alongside' });
  cluster.create(aNode('node-1'));
  cluster.create(aPod('web-1'));
  const service = cluster.create(aService('web', { selector: null, annotations }));
  await bed.settle();
  cluster.patch('Service', 'default', 'web', { metadata: { annotations: null }, spec: { selector: { app: 'web' } } });
  await bed.settle();
  await bed.restart();
  cluster.create(stockSlice(service, []));
  await bed.settle();
  expect(ready(cluster)).toEqual(['selector.kube-troupe.dev web-1']);
});

const mine = (more) =>
  defineActor({
    name: 'mine',
    subject: serviceKind,
    inputs: ({ selected }) => ({ pods: selected(podKind, () => ({ app: 'web' })) }),
    owns: { slices: endpointSlices({ managedBy: 'mine' }) },
    desired: publish,
    ...more,
  });
function publish({ subject, inputs }) {
  return { slices: inputs.pods.all().flatMap((p) => endpointsOfPod(subject, p)) };
}

function createWeb(cluster) {
  cluster.create(aPod('web-1'));
  cluster.create(aPod('web-2'));
  cluster.create(aService('web', { selector: null }));
}

test('a timed-out type still loses dead Pods', async () => {
  let hang = false;
  const { bed, cluster, actor } = start(mine({ desired: (s) => (hang ? new Promise(() => {}) : publish(s)) }));
  createWeb(cluster);
  await bed.settle();
  hang = true;
  cluster.delete('Pod', 'default', 'web-1');
  await bed.clock.advance(600_000);
  expect([actor('web').syncState, ready(cluster)]).toEqual(['aborting', ['mine web-2']]);
});

test('a type whose every call times out, and which obeys its signal, still loses dead Pods', async () => {
  let hang = false;
  const { bed, cluster, crashes } = start(
    mine({
      desired: (s) =>
        hang ? new Promise((_, no) => s.signal.addEventListener('abort', () => no(s.signal.reason))) : publish(s),
    }),
  );
  createWeb(cluster);
  await bed.settle();
  hang = true;
  cluster.delete('Pod', 'default', 'web-1');
  await bed.clock.advance(600_000);
  expect(crashes.length).toBeGreaterThan(5);
  expect(ready(cluster)).toEqual(['mine web-2']);
});

test('a type with finalize follows Pods while another finalizer holds the Service', async () => {
  const { bed, cluster } = start(mine({ finalize() {} }));
  createWeb(cluster);
  cluster.patch('Service', 'default', 'web', { metadata: { finalizers: ['example.com/lb'] } });
  await bed.settle();
  cluster.delete('Service', 'default', 'web');
  await bed.settle();
  cluster.delete('Pod', 'default', 'web-1');
  await bed.clock.advance(600_000);
  expect(ready(cluster)).toEqual(['mine web-2']);
});

test('a held slice is emptied when its subject, which is not the Service, is deleted', async () => {
  const type = defineActor({
    name: 'w',
    subject: widgetKind,
    owns: { slices: endpointSlices({ managedBy: 'mine' }) },
    desired: () => ({ slices: [{ address: '192.0.2.1', ports: [{ name: 'http', port: 80, protocol: 'TCP' }] }] }),
  });
  const { bed, cluster } = start(type);
  cluster.create(aService('web', { selector: null }));
  cluster.create(aWidget('web'));
  await bed.settle();
  cluster.patch('EndpointSlice', 'default', cluster.list('EndpointSlice')[0].metadata.name, {
    metadata: { finalizers: ['example.com/hold'] },
  });
  await bed.settle();
  cluster.delete('Widget', 'default', 'web');
  await bed.clock.advance(600_000);
  expect(cluster.list('EndpointSlice')[0].metadata.deletionTimestamp).toBeDefined();
  expect(ready(cluster)).toEqual([]);
});

test('frozen slices follow Pods after a restart and a second change', async () => {
  const { bed, cluster } = start(endpointSliceType());
  cluster.create(aNode('node-1'));
  for (const n of [1, 2, 3]) cluster.create(aPod(`web-${n}`));
  cluster.create(aService('web'));
  await bed.settle();
  await bed.restart(() => cluster.patch('Service', 'default', 'web', { spec: { selector: null } }));
  await bed.settle();
  cluster.delete('Pod', 'default', 'web-1');
  await bed.settle();
  cluster.patch('Service', 'default', 'web', { metadata: { labels: { a: 'b' } } });
  await bed.settle();
  cluster.delete('Pod', 'default', 'web-2');
  await bed.settle();
  expect(ready(cluster)).toEqual(['endpointslice-controller.k8s.io web-3']);
});

test('a joined CatalogService is deleted while a finalizer holds its slice', async () => {
  const { bed, cluster, service, workload } = startCatalog();
  cluster.create(aService('db', { selector: null, annotations: { 'kube-troupe.dev/catalog': 'true' } }));
  service();
  workload('db-1', '192.0.2.1');
  await bed.settle();
  expect(ready(cluster)).toEqual(['catalog.kube-troupe.dev db-1']);
  cluster.patch('EndpointSlice', 'default', cluster.list('EndpointSlice')[0].metadata.name, {
    metadata: { finalizers: ['example.com/hold'] },
  });
  await bed.settle();
  cluster.delete('CatalogService', 'default', 'db');
  cluster.delete('Workload', 'default', 'db-1');
  await bed.clock.advance(600_000);
  expect(ready(cluster)).toEqual([]);
});

test('annotated Service that is being deleted: stock leftovers follow their Pods', async () => {
  const { bed, cluster } = start(selectorType(), { mode: 'alongside' });
  cluster.create(aNode('node-1'));
  const pods = [cluster.create(aPod('web-1')), cluster.create(aPod('web-2'))];
  cluster.create(stockSlice(cluster.create(aService('web')), pods));
  cluster.patch('Service', 'default', 'web', { metadata: { finalizers: ['example.com/lb'] } });
  cluster.delete('Service', 'default', 'web');
  cluster.patch('Service', 'default', 'web', { metadata: { annotations }, spec: { selector: null } });
  await bed.settle();
  cluster.delete('Pod', 'default', 'web-1');
  await bed.clock.advance(600_000);
  expect(ready(cluster)).toEqual(['endpointslice-controller.k8s.io web-2']);
});

test('a type that throws loses dead Pods', async () => {
  let hang = false;
  const { bed, cluster } = start(
    mine({
      desired: (s) => {
        if (hang) throw new Error('x');
        return publish(s);
      },
    }),
  );
  createWeb(cluster);
  await bed.settle();
  hang = true;
  cluster.delete('Pod', 'default', 'web-1');
  await bed.clock.advance(5000);
  expect(ready(cluster)).toEqual(['mine web-2']);
});
