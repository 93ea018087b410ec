import { expect, onTestFinished, test } from 'vitest';
import { endpointSliceType } from '../../actors/endpointslice/index.ts';
import { defineActor, endpointSliceKind, endpointSlices, serviceKind } from '../../src/index.ts';
import { aNode, aPod, aService, TestBed } from '../../src/testing.ts';

const STOCK = 'kube-controller-manager';

async function start(options = {}, type = endpointSliceType()) {
  const bed = new TestBed(type, options);
  onTestFinished(() => bed.stop());
  const { clock, cluster } = bed;
  for (const object of [aNode('node-1'), aService('web'), aPod('web-0')]) cluster.create(object);
  await bed.settle();
  const rivals = [];
  bed.runtime.bus.on('rival', ({ manager }) => rivals.push(manager));
  const slice = () => cluster.list('EndpointSlice')[0];
  /** The embedded cluster keeps no managedFields of its own, so the writer brings them. */
  const emptyAs = (manager) => {
    const managedFields = [{ manager, operation: 'Update', time: new Date(clock.now()).toISOString() }];
    cluster.update({ ...slice(), metadata: { ...slice().metadata, managedFields }, endpoints: [] });
  };
  const size = () => slice().endpoints?.length ?? 0;
  /** Undoes our write, and gives the seconds until we make it again. */
  const round = async (manager) => {
    emptyAs(manager);
    let seconds = 0;
    for (await clock.flush(); size() === 0; seconds++) await clock.advance(1000);
    return seconds;
  };
  const rounds = async (manager, count) => {
    const waits = [];
    while (waits.length < count) waits.push(await round(manager));
    return waits;
  };
  return { bed, clock, cluster, rivals, slice, emptyAs, size, rounds };
}

test.each([STOCK, 'kube-troupe'])('repairs after %s come ever more slowly, with one Event', async (manager) => {
  const { cluster, rivals, rounds } = await start();
  expect(await rounds(manager, 7)).toEqual([1, 2, 4, 8, 16, 30, 30]);
  expect(rivals).toEqual(Array(7).fill(manager));
  expect(cluster.list('Event')).toMatchObject([{ type: 'Warning', reason: 'RivalWriter', count: 1 }]);
});

test("a person's edits are repaired at once, however many", async () => {
  const { clock, rivals, rounds } = await start();
  for (let edits = 0; edits < 30; edits += 5) {
    expect([await rounds('kubectl-edit', 5), rivals]).toEqual([[0, 0, 0, 0, 0], []]);
    await clock.advance(1000);
  }
});

test('whoever undoes every repair at once is answered ever more slowly', async () => {
  const { clock, rounds } = await start();
  await clock.advance(1000);
  expect((await rounds('some-operator', 17)).slice(9)).toEqual([0, 1, 2, 4, 8, 16, 30, 30]);
});

const readsItsOwn = defineActor({
  name: 'reads-its-own',
  subject: serviceKind,
  inputs: ({ indexed }) => ({ slices: indexed(endpointSliceKind, () => ['all']) }),
  owns: { slices: endpointSlices({ managedBy: 'example.test' }) },
  desired: ({ inputs }) => (inputs.slices.get('all'), { slices: [{ address: '10.0.0.1', ports: [{ port: 80 }] }] }),
});

test.each([endpointSliceType(), readsItsOwn])(
  '$name does not race the garbage collector while its cache still shows a deleted Service',
  async (type) => {
    let stalled = false;
    const intercept = (transport) => ({
      async send(request) {
        const response = await transport.send(request);
        if (!request.path.includes('/services?watch')) return response;
        return { ...response, read: (onChunk) => response.read((chunk) => stalled || onChunk(chunk)) };
      },
    });
    const { clock, cluster } = await start({ intercept }, type);
    let creates = 0;
    cluster.onRequest(({ method }) => (creates += Number(method === 'POST')));
    stalled = true;
    cluster.delete('Service', 'default', 'web');
    await clock.advance(60_000);
    expect(creates).toBe(15);
  },
);

test("a Pod's change is never held back", async () => {
  const { clock, cluster, emptyAs, size, rounds } = await start();
  await rounds(STOCK, 5);
  emptyAs(STOCK);
  await clock.advance(1000);
  expect(size()).toBe(0);
  cluster.create(aPod('web-1', { ip: '10.0.0.9' }));
  await clock.flush();
  expect(size()).toBe(2);
});

test('the pace starts afresh once the rival has been quiet for two minutes', async () => {
  const { clock, rounds } = await start();
  await rounds(STOCK, 5);
  await clock.advance(120_000);
  expect([await rounds('kubectl-edit', 1), await rounds(STOCK, 2)]).toEqual([[0], [1, 2]]);
});

test('an entry that the stock controller left earlier does not make it the author of a later edit', async () => {
  const { bed, clock, cluster, slice } = await start();
  const managedFields = [{ manager: STOCK, time: '2024-01-01T00:00:00Z' }];
  await bed.restart(() => cluster.update({ ...slice(), metadata: { ...slice().metadata, managedFields } }));
  await bed.settle();
  const rivals = [];
  bed.runtime.bus.on('rival', ({ manager }) => rivals.push(manager));
  expect(slice().metadata.managedFields).toMatchObject([{ manager: STOCK }]);
  cluster.patch('EndpointSlice', 'default', slice().metadata.name, { metadata: { annotations: { a: 'b' } } });
  await clock.advance(1000);
  expect(rivals).toEqual([]);
});

test('a type that only observes has no rivals', async () => {
  const { bed, cluster, rivals } = await start({ mode: 'shadow' });
  const labels = {
    'kubernetes.io/service-name': 'web',
    'endpointslice.kubernetes.io/managed-by': 'endpointslice-controller.k8s.io',
  };
  const metadata = { name: 'web-x', labels, managedFields: [{ manager: STOCK, time: '2025-01-01T00:00:00Z' }] };
  cluster.create({ apiVersion: 'discovery.k8s.io/v1', kind: 'EndpointSlice', metadata, addressType: 'IPv4' });
  await bed.settle();
  expect(rivals).toEqual([]);
});
