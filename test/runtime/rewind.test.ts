import { expect, onTestFinished, test } from 'vitest';
import { endpointSliceType } from '../../actors/endpointslice/index.ts';
import { aNode, aPod, aService, EmbeddedCluster, TestBed } from '../../src/testing.ts';

/** A controller that has settled, and a copy of its cluster with lower versions, to which `restore` moves it. */
async function beforeRestore() {
  let restored;
  const bed = new TestBed(endpointSliceType(), {
    intercept: (transport) => ({ send: (request) => (restored ?? transport).send(request) }),
  });
  onTestFinished(() => bed.stop());
  const backup = new EmbeddedCluster({ clock: bed.clock });
  for (let at = 0; at < 100; at++) bed.cluster.create(aNode(`filler-${at}`));
  for (const cluster of [bed.cluster, backup]) {
    for (const object of [aNode('node-1'), aPod('web-0', { ip: '10.0.0.1' }), aService('web')]) cluster.create(object);
  }
  await bed.settle();
  const restore = (refuses = (_path) => false) => {
    const direct = backup.connect();
    restored = {
      send: (request) => (refuses(request.path) ? Promise.reject(new Error('down')) : direct.send(request)),
    };
    bed.cluster.breakWatches();
  };
  const published = () => backup.list('EndpointSlice').map(({ endpoints }) => endpoints?.map((it) => it.addresses[0]));
  return { bed, backup, restore, published };
}

test('after a restore of etcd, Pods are published again within seconds, and the process stays healthy', async () => {
  const { bed, backup, restore, published } = await beforeRestore();
  restore();
  backup.create(aPod('web-1', { ip: '10.0.0.2' }));
  await bed.clock.advance(7000);
  expect(published()).toEqual([['10.0.0.1', '10.0.0.2']]);
  await bed.clock.advance(600_000);
  expect(bed.runtime.health.faults).toEqual([]);
});

test('after a restore of etcd, a cache that has yet to reconnect causes no second create', async () => {
  const { bed, backup, restore } = await beforeRestore();
  restore((path) => path.includes('/v1/endpointslices'));
  backup.create(aService('new'));
  await bed.clock.advance(20_000);
  expect(backup.list('EndpointSlice').filter(({ metadata }) => metadata.name.startsWith('new-'))).toHaveLength(1);
});
