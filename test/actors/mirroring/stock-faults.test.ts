import { expect, test } from 'vitest';
import { anEndpoints } from '../../../src/testing.ts';
import { layoutOf, startMirroring, subset } from './rig.ts';

test.each([
  ['one family', [subset('10.0.0.1', 'a:1')], [subset('10.0.0.1', 'a:2')], ['update']],
  ['never across families', [subset('fd00::1', 'a:1')], [subset('10.0.0.1', 'a:2')], ['create', 'delete']],
  ['a second family arrives', [subset('fd00::1', 'a:1')], [subset('10.0.0.1 fd00::1', 'a:2')], ['create', 'update']],
  ['both families', [subset('10.0.0.1 fd00::1', 'a:1')], [subset('10.0.0.1 fd00::1', 'a:2')], ['update', 'update']],
  [
    'two for one',
    [subset('10.0.0.1', 'a:1')],
    [subset('10.0.0.1', 'a:2'), subset('10.0.0.2', 'a:3')],
    ['create', 'update'],
  ],
])('slices are recycled by family, with no refused write: %s', async (_, before, after, verbs) => {
  const { bed, apply } = startMirroring();
  const retries: unknown[] = [];
  bed.runtime.bus.on('retry', (retry) => retries.push(retry));
  await apply(before);
  expect(await apply(after)).toEqual(verbs);
  expect(retries).toEqual([]);
  await bed.restart();
  expect(await bed.settle()).toEqual([]);
});

test('ports with an appProtocol are compared by value', async () => {
  const { apply, layout } = startMirroring();
  const ports = [{ name: 'a', port: 80, appProtocol: 'http' }];
  await apply(['10.0.0.1', '10.0.0.1', '10.0.0.2'].map((ip) => ({ addresses: [{ ip }], ports })));
  expect(layout()).toEqual(['a:80 -> 10.0.0.1 10.0.0.2']);
});

test('a slice whose manager label is changed is left to its new manager, and the mirror goes on', async () => {
  const { apply, layout, editSlice } = startMirroring();
  await apply([subset('10.0.0.1')]);
  editSlice({ metadata: { labels: { 'endpointslice.kubernetes.io/managed-by': 'other' } } });
  await apply([subset('10.0.0.2')]);
  expect(layout()).toEqual(['a:80 -> 10.0.0.1', 'a:80 -> 10.0.0.2']);
});

test("an Endpoints object that carries the slices' own labels causes no rewrite", async () => {
  const { bed, apply, slices } = startMirroring();
  const labels = { 'kubernetes.io/service-name': 'other', 'endpointslice.kubernetes.io/managed-by': 'other' };
  expect(await apply([subset('10.0.0.1')], { labels })).toEqual(['create']);
  expect(slices()[0].metadata.labels['kubernetes.io/service-name']).toBe('db');
  await bed.restart();
  expect(await bed.settle()).toEqual([]);
});

test('addresses past the limit spill into more slices, and no family is dropped', async () => {
  const { cluster, apply, layout } = startMirroring({ maxEndpointsPerSubset: 3 });
  await apply([subset('fd00::1 10.0.0.9 10.0.0.10 10.0.0.2 !10.0.0.1')]);
  expect(layout()).toEqual(['a:80 -> !10.0.0.1', 'a:80 -> 10.0.0.10 10.0.0.2 10.0.0.9', 'a:80 -> fd00::1']);
  expect(cluster.list('Event')).toEqual([]);
});

test("another party's finalizer survives an update and a recycling", async () => {
  const { apply, slices, editSlice } = startMirroring();
  await apply([subset('10.0.0.1')]);
  editSlice({ metadata: { finalizers: ['example.com/hold'] } });
  expect(await apply([subset('10.0.0.2')])).toEqual(['update']);
  expect(await apply([subset('10.0.0.2', 'b:81')])).toEqual(['update']);
  expect(slices().map(({ metadata }) => metadata.finalizers)).toEqual([['example.com/hold']]);
});

test('an outside annotation on a slice is undone at once', async () => {
  const { bed, apply, slices, editSlice } = startMirroring();
  await apply([subset('10.0.0.1')]);
  editSlice({ metadata: { annotations: { mine: 'yes' } } });
  await bed.settle();
  expect(slices()[0].metadata.annotations).toBeUndefined();
});

test('one IP keeps each of its hostnames, and is not ready under all of them if it is under one', async () => {
  const { apply, slices } = startMirroring();
  const [a, b] = ['a', 'b'].map((hostname) => ({ ip: '10.0.0.1', hostname }));
  const states = () => slices()[0].endpoints.map(({ hostname, conditions }) => [hostname, conditions.ready]);
  await apply([{ addresses: [a, b] }]);
  expect(states()).toEqual([
    ['a', true],
    ['b', true],
  ]);
  await apply([{ addresses: [a], notReadyAddresses: [b] }]);
  expect(states()).toEqual([
    ['a', false],
    ['b', false],
  ]);
});

test('a slice that loses its owner reference is replaced by an owned one', async () => {
  const { bed, apply, slices, editSlice } = startMirroring();
  await apply([subset('10.0.0.1')]);
  editSlice({ metadata: { ownerReferences: null } });
  await bed.settle();
  expect(slices().map(({ metadata }) => metadata.ownerReferences?.[0].kind)).toEqual(['Endpoints']);
});

test('an Endpoints object made again while the controller is down owns the mirror, which never lapses', async () => {
  const { bed, cluster, apply, slices } = startMirroring({}, { garbageCollection: false });
  await apply([subset('10.0.0.1')]);
  let uid;
  await bed.restart(() => {
    cluster.delete('Endpoints', 'default', 'db');
    uid = cluster.create(anEndpoints('db', { subsets: [subset('10.0.0.1')] })).metadata.uid;
  });
  expect((await bed.settle()).map(({ verb }) => verb)).toEqual(['create', 'delete']);
  expect(slices().map(({ metadata }) => metadata.ownerReferences[0].uid)).toEqual([uid]);
  expect(layoutOf(slices())).toEqual(['a:80 -> 10.0.0.1']);
});
