import { expect, onTestFinished, test } from 'vitest';
import { endpointsType } from '../../../actors/endpoints/index.ts';
import { endpointSliceType } from '../../../actors/endpointslice/index.ts';
import { mirroringType } from '../../../actors/mirroring/index.ts';
import { metrics } from '../../../actors/mirroring/metrics.ts';
import { anEndpoints, aNode, aPod, aService, TestBed } from '../../../src/testing.ts';
import { sleep } from '../../../src/base/clock.ts';
import { layoutOf, startMirroring, subset } from './rig.ts';

test.each([
  [
    'each family gets a slice',
    [subset('10.0.0.1 fd00::1', 'a:80 b:81')],
    ['a:80 b:81 -> 10.0.0.1', 'a:80 b:81 -> fd00::1'],
  ],
  [
    'slices follow the repacked layout',
    [subset('10.0.0.1 10.0.0.2', 'a:80 b:81'), subset('10.0.0.3')],
    ['a:80 -> 10.0.0.1 10.0.0.2 10.0.0.3', 'b:81 -> 10.0.0.1 10.0.0.2'],
  ],
  ['not ready wins', [subset('10.0.0.4'), subset('!10.0.0.4')], ['a:80 -> !10.0.0.4']],
  [
    'readiness is by port',
    [subset('10.0.0.4'), subset('!10.0.0.4', 'b:81')],
    ['a:80 -> 10.0.0.4', 'b:81 -> !10.0.0.4'],
  ],
  ['addresses need no ports', [subset('10.0.0.1', '')], ['-> 10.0.0.1']],
  ['there is no placeholder', [], []],
  [
    'addresses become canonical',
    [subset('010.0.0.7 ::ffff:10.0.0.8 FD00:0::1')],
    ['a:80 -> 10.0.0.7 10.0.0.8', 'a:80 -> fd00::1'],
  ],
  ['two spellings are one address', [subset('010.0.0.7 !10.0.0.7')], ['a:80 -> !10.0.0.7']],
  [
    'two unnamed ports never share a slice',
    [subset('10.0.0.1', ':80'), subset('10.0.0.1', ':81')],
    [':80 -> 10.0.0.1', ':81 -> 10.0.0.1'],
  ],
  [
    'two ports of one name never share a slice',
    [subset('10.0.0.1', 'a:80 a:81 b:82')],
    ['a:80 b:82 -> 10.0.0.1', 'a:81 -> 10.0.0.1'],
  ],
])('%s, and a restart then writes nothing', async (_, subsets, expected) => {
  const { bed, apply, layout } = startMirroring();
  await apply(subsets);
  expect(layout()).toEqual(expected);
  await bed.restart();
  expect(await bed.settle()).toEqual([]);
});

test('a slice is owned by the Endpoints, and has its labels, annotations and address fields', async () => {
  const { cluster, apply, slices } = startMirroring();
  const targetRef = { kind: 'Pod', name: 'p', uid: 'u', resourceVersion: '7' };
  const ports = [{ name: 'a', port: 80, protocol: 'UDP', appProtocol: 'dns' }];
  const annotations = {
    note: 'kept',
    'endpoints.kubernetes.io/last-change-trigger-time': '2025-01-01T00:00:00Z',
    'kubectl.kubernetes.io/last-applied-configuration': '{}',
  };
  const addresses = [{ ip: '10.0.0.1', hostname: 'h', nodeName: 'n', targetRef }];
  await apply([{ addresses, ports }], { labels: { team: 'x' }, annotations });
  const [{ metadata, ...slice }] = slices();
  const { uid } = cluster.get('Endpoints', 'default', 'db')!.metadata;
  expect(metadata.generateName).toBe('db-');
  expect(metadata.annotations).toEqual({ note: 'kept' });
  expect(metadata.labels).toEqual({
    team: 'x',
    'kubernetes.io/service-name': 'db',
    'endpointslice.kubernetes.io/managed-by': 'endpointslicemirroring-controller.k8s.io',
  });
  expect(metadata.ownerReferences).toEqual([
    { apiVersion: 'v1', kind: 'Endpoints', name: 'db', uid, controller: true, blockOwnerDeletion: true },
  ]);
  expect(slice.ports).toEqual(ports);
  expect(slice.endpoints).toEqual([
    { addresses: ['10.0.0.1'], conditions: { ready: true }, hostname: 'h', nodeName: 'n', targetRef },
  ]);
});

test('labels and annotations that leave the Endpoints leave the slice', async () => {
  const { apply, slices } = startMirroring();
  await apply([subset('10.0.0.1')], { labels: { team: 'x' }, annotations: { note: 'x' } });
  expect(await apply([subset('10.0.0.1')])).toEqual(['update']);
  expect([slices()[0].metadata.labels.team, slices()[0].metadata.annotations]).toEqual([undefined, undefined]);
});

test("a change of a targetRef's resourceVersion alone is no write", async () => {
  const { apply } = startMirroring();
  const at = (resourceVersion) => [{ addresses: [{ ip: '10.0.0.1', targetRef: { name: 'p', resourceVersion } }] }];
  await apply(at('1'));
  expect(await apply(at('2'))).toEqual([]);
});

const SKIP = 'endpointslice.kubernetes.io/skip-mirror';
const patching = (kind, patch) => (cluster) => cluster.patch(kind, 'default', 'db', patch);

test.each([
  ['the skip label', 0, patching('Endpoints', { metadata: { labels: { [SKIP]: 'true' } } })],
  ['a skip label other than "true"', 1, patching('Endpoints', { metadata: { labels: { [SKIP]: 'True' } } })],
  [
    'the leader annotation',
    0,
    patching('Endpoints', { metadata: { annotations: { 'control-plane.alpha.kubernetes.io/leader': '' } } }),
  ],
  ['a selector', 0, patching('Service', { spec: { selector: { app: 'db' } } })],
  ['a switch to ExternalName', 1, patching('Service', { spec: { type: 'ExternalName', externalName: 'example.com' } })],
  ['deleting the Endpoints', 0, (cluster) => cluster.delete('Endpoints', 'default', 'db')],
  ['deleting the Service', 0, (cluster) => cluster.delete('Service', 'default', 'db')],
])('%s leaves %i mirrored slices', async (_, count, change) => {
  const { bed, cluster, apply, slices } = startMirroring({}, { garbageCollection: false });
  await apply([subset('10.0.0.1')]);
  change(cluster);
  await bed.clock.advance(1000);
  await bed.settle();
  expect(slices()).toHaveLength(count);
});

test('when a Service gains a selector, an address that its Pod takes over is never unpublished', async () => {
  // A create takes the server longer than a delete.
  const intercept = (transport) => ({
    send: (request) => sleep(bed.clock, request.method === 'POST' ? 100 : 0).then(() => transport.send(request)),
    close() {},
  });
  const bed: TestBed = new TestBed([mirroringType(), endpointSliceType(), endpointsType()], { intercept });
  onTestFinished(() => bed.stop());
  const { cluster } = bed;
  cluster.create(aNode('node-1'));
  cluster.create(aPod('db-1', { ip: '10.0.0.1' }));
  cluster.create(aService('db', { selector: null }));
  cluster.create(anEndpoints('db', { subsets: [subset('10.0.0.1', 'http:8080')] }));
  await bed.settle();
  const counts = [1];
  cluster.onChange(() => {
    const { length } = cluster.list('EndpointSlice');
    if (length !== counts.at(-1)) counts.push(length);
  });
  cluster.patch('Service', 'default', 'db', { spec: { selector: { app: 'db' } } });
  await bed.clock.advance(1000);
  expect([counts, layoutOf(cluster.list('EndpointSlice'))]).toEqual([[1, 2, 1], ['http:8080 -> 10.0.0.1']]);
});

test('an Endpoints object without a Service is not mirrored', async () => {
  const { bed, cluster } = startMirroring();
  cluster.create(anEndpoints('early', { subsets: [subset('10.0.0.1')] }));
  expect(await bed.settle()).toEqual([]);
});

test('an Endpoints object that is being deleted gets updates but no new slice', async () => {
  const { bed, cluster, apply, layout } = startMirroring();
  await apply([subset('10.0.0.1')]);
  cluster.patch('Endpoints', 'default', 'db', { metadata: { finalizers: ['example.com/hold'] } });
  cluster.delete('Endpoints', 'default', 'db');
  cluster.patch('Endpoints', 'default', 'db', { subsets: [subset('10.0.0.2 fd00::1')] });
  await bed.settle();
  expect(layout()).toEqual(['a:80 -> 10.0.0.2']);
});

test('the batch period does not hold back a change to the Endpoints', async () => {
  const { bed, cluster, apply, layout } = startMirroring({ batchPeriodMs: 60_000 });
  await apply([subset('10.0.0.1')]);
  cluster.apply(anEndpoints('db', { subsets: [subset('10.0.0.2')] }));
  await bed.clock.advance(100);
  expect(layout()).toEqual(['a:80 -> 10.0.0.2']);
});

test('the metrics count writes and endpoints, and the gauges return to zero with the mirror', async () => {
  const { bed, cluster, apply } = startMirroring({ maxEndpointsPerSubset: 2 });
  const sums = new Map();
  bed.runtime.bus.on('measure', ({ metric, value }) => sums.set(metric, (sums.get(metric) ?? 0) + value));
  const read = (...names) => names.map((name) => sums.get(metrics[name]));
  await apply([subset('10.0.0.1 10.0.0.2 10.0.0.3 fd00::1')]);
  expect(read('changes', 'added', 'endpoints', 'slices', 'fewestSlices')).toEqual([3, 4, 4, 3, 3]);
  await apply([subset('!10.0.0.1 10.0.0.3 fd00::1')]);
  expect(read('changes', 'changed', 'removed', 'endpoints', 'slices', 'fewestSlices')).toEqual([4, 1, 1, 3, 3, 2]);
  cluster.delete('Service', 'default', 'db');
  await bed.settle();
  expect(read('changes', 'endpoints', 'slices', 'fewestSlices')).toEqual([4, 0, 0, 0]);
});
