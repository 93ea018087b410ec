import { expect, onTestFinished, test } from 'vitest';
import { endpointSliceType } from '../../../actors/endpointslice/index.ts';
import { aNode, aPod, aService, TestBed } from '../../../src/testing.ts';

function start(typeOptions = {}, bedOptions = {}) {
  const bed = new TestBed(endpointSliceType(typeOptions), bedOptions);
  onTestFinished(() => bed.stop());
  bed.cluster.create(aNode('node-1', { zone: 'a' }));
  const slices = () => bed.cluster.list('EndpointSlice');
  const endpoints = () => slices().flatMap((slice) => slice.endpoints ?? []);
  const reasons = () => bed.cluster.list('Event').map(({ reason }) => reason);
  return { bed, cluster: bed.cluster, slices, endpoints, reasons };
}

function addPods(cluster, count, options = {}) {
  for (let n = 0; n < count; n++) cluster.create(aPod(`web-${n}`, { ip: `10.1.${n >> 8}.${n & 255}`, ...options }));
}

test('a Service created again at once has one placeholder, owned by its new UID', async () => {
  const { bed, cluster, slices } = start({}, { garbageCollection: false });
  cluster.create(aService('web'));
  await bed.settle();
  cluster.delete('Service', 'default', 'web');
  const { uid } = cluster.create(aService('web')).metadata;
  await bed.settle();
  expect(slices().map(({ metadata }) => metadata.ownerReferences[0].uid)).toEqual([uid]);
});

test('one unready Pod among 250 of a Service without ports costs one write, and a restart none', async () => {
  const { bed, cluster } = start();
  cluster.create(aService('web', { headless: true, ports: [] }));
  addPods(cluster, 250);
  expect(await bed.settle()).toHaveLength(3);
  cluster.apply(aPod('web-7', { ip: '10.1.0.7', ready: false }));
  expect(await bed.settle()).toMatchObject([{ verb: 'update' }]);
  await bed.restart();
  expect(await bed.settle()).toEqual([]);
});

test('a Pod whose phase alone becomes Failed leaves the slice', async () => {
  const { bed, cluster, endpoints } = start();
  cluster.create(aService('web', { publishNotReadyAddresses: true }));
  cluster.create(aPod('web-1', { ready: false }));
  await bed.settle();
  expect(endpoints()).toHaveLength(1);
  cluster.patch('Pod', 'default', 'web-1', { status: { phase: 'Failed' } });
  await bed.settle();
  expect(endpoints()).toEqual([]);
});

test("zone and hints follow a Node's zone label", async () => {
  const { bed, cluster, endpoints } = start();
  cluster.create(aService('web', { trafficDistribution: 'PreferClose' }));
  addPods(cluster, 1);
  await bed.settle();
  cluster.apply(aNode('node-1', { zone: 'b' }));
  await bed.settle();
  expect(endpoints()).toMatchObject([{ zone: 'b', hints: { forZones: [{ name: 'b' }] } }]);
});

test('an outside annotation survives scaling to zero', async () => {
  const { bed, cluster, slices } = start();
  cluster.create(aService('web'));
  addPods(cluster, 1);
  await bed.settle();
  cluster.patch('EndpointSlice', 'default', slices()[0].metadata.name, { metadata: { annotations: { mine: 'yes' } } });
  cluster.delete('Pod', 'default', 'web-0', { gracePeriodSeconds: 0 });
  await bed.settle();
  expect(slices().map(({ metadata }) => metadata.annotations)).toEqual([{ mine: 'yes' }]);
});

test('a slice whose delete event arrives before the reply to our update is created again', async () => {
  let beforeReply;
  const intercept = (transport) => ({
    async send(request) {
      const response = await transport.send(request);
      if (request.method === 'PUT') await beforeReply?.();
      return response;
    },
  });
  const { bed, cluster, slices, endpoints } = start({}, { intercept });
  cluster.create(aService('web'));
  await bed.settle();
  beforeReply = () => {
    beforeReply = undefined;
    cluster.delete('EndpointSlice', 'default', slices()[0].metadata.name);
    return new Promise((resolve) => bed.clock.setTimeout(resolve, 100));
  };
  addPods(cluster, 1);
  expect(await bed.settle()).toMatchObject([{ verb: 'update' }, { verb: 'create' }]);
  expect(endpoints()).toHaveLength(1);
});

test('a Pod without its Node is left out with a Warning, and published when the Node arrives', async () => {
  const { bed, cluster, endpoints, reasons } = start();
  cluster.create(aService('web'));
  cluster.create(aPod('web-1'));
  cluster.create(aPod('web-2', { node: 'node-2' }));
  await bed.settle();
  expect([endpoints().length, reasons()]).toEqual([1, ['FailedToUpdateEndpointSlices']]);
  cluster.create(aNode('node-2'));
  await bed.settle();
  expect(endpoints()).toHaveLength(2);
});

test('the batch period turns a burst of Pods into one write', async () => {
  const { bed, cluster } = start({ batchPeriodMs: 1000 });
  cluster.create(aService('web'));
  await bed.settle();
  for (let n = 0; n < 5; n++) {
    cluster.create(aPod(`web-${n}`));
    await bed.clock.advance(100);
  }
  expect(await bed.settle()).toHaveLength(1);
});

test.each([
  { pruneLeftovers: false, left: 1, events: ['LeftoverEndpointSlices'] },
  { pruneLeftovers: true, left: 0, events: [] },
])('a removed selector leaves $left slice with pruning $pruneLeftovers', async ({ pruneLeftovers, left, events }) => {
  const { bed, cluster, slices, reasons } = start({ pruneLeftovers });
  cluster.create(aService('web'));
  addPods(cluster, 1);
  await bed.settle();
  cluster.patch('Service', 'default', 'web', { spec: { selector: null } });
  await bed.settle();
  expect([slices().length, reasons()]).toEqual([left, events]);
});

test.each(['shadow', 'alongside'])('in %s mode the actor rests in observing and only reads', async (mode) => {
  const { bed, cluster } = start({}, { mode });
  const methods = new Set();
  cluster.onRequest(({ method }) => methods.add(method));
  cluster.create(aService('web'));
  cluster.create(aPod('web-1', { node: 'missing' }));
  await bed.settle();
  expect(bed.runtime.pools.get('endpointslice').actors.get('default/web').state).toBe('observing');
  expect([...methods]).toEqual(['GET']);
});

test('once all is deleted, no actor, index entry or timer remains', async () => {
  const { bed, cluster } = start();
  cluster.create(aService('web', { annotations: { 'service.kubernetes.io/topology-mode': 'Auto' } }));
  addPods(cluster, 3);
  await bed.settle();
  expect(bed.runtime.router.entries).toBeGreaterThan(0);
  cluster.delete('Service', 'default', 'web');
  await bed.settle();
  expect([bed.runtime.pools.get('endpointslice').actors.size, bed.runtime.router.entries]).toEqual([0, 0]);
  await bed.stop();
  expect(bed.clock.pendingTimers).toBe(0);
});
