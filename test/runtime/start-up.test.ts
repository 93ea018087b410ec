import { expect, test } from 'vitest';
import { endpointSliceType } from '../../actors/endpointslice/index.ts';
import { aNode, aPod, aService } from '../../src/testing.ts';
import { start } from '../define/rig.ts';

test('after a restart, a Service that changed in the meantime is planned before those that did not', async () => {
  const { bed, cluster } = start(endpointSliceType());
  cluster.create(aNode('node-1'));
  for (let n = 100; n < 400; n++) {
    cluster.create(aPod(`s${n}-1`));
    cluster.create(aService(`s${n}`));
  }
  await bed.settle();
  await bed.restart(() => cluster.apply(aPod('s399-1', { ready: false })));
  const planned = [];
  bed.runtime.bus.on('plan', ({ actor }) => planned.push(actor.key));
  expect(await bed.settle()).toHaveLength(1);
  expect([planned[0], planned.length]).toEqual(['default/s399', 300]);
});

test("only the first list of a kind that is merely an input accepts the server's cache", async () => {
  const cached = [];
  const intercept = (transport) => ({
    send(request) {
      const url = new URL(request.path, 'http://server');
      if (url.searchParams.get('resourceVersion') === '0') cached.push(url.pathname.split('/').at(-1));
      return transport.send(request);
    },
  });
  const { bed, cluster } = start(endpointSliceType(), { intercept });
  await bed.settle();
  cluster.compact();
  cluster.breakWatches();
  await bed.settle();
  expect(cached).toEqual(['pods', 'nodes']);
});

test('a large start is spread over ticks, and what changes meanwhile is published, with nothing written twice', async () => {
  const { bed, cluster } = start(endpointSliceType());
  cluster.create(aNode('node-1'));
  for (let n = 1000; n < 2100; n++) cluster.create(aService(`s${n}`));
  cluster.create(aPod('s1000-1'));
  await bed.settle();
  await bed.restart();
  const pool = bed.runtime.pools.get('endpointslice');
  const startPool = pool.start.bind(pool);
  let atOnce = 0;
  pool.start = () => {
    startPool();
    atOnce = pool.actors.size;
    cluster.apply(aPod('s1000-1', { ready: false }));
    cluster.apply(aService('s2099', { labels: { tier: 'new' } }));
    cluster.create(aService('late'));
  };
  const writes = await bed.settle();
  expect([atOnce, pool.actors.size]).toEqual([1000, 1101]);
  expect(writes.map(({ verb }) => verb).sort()).toEqual(['create', 'update', 'update']);
});

test('a Pod that changes just as a cold start begins has its Service planned first', async () => {
  const { bed, cluster } = start(endpointSliceType());
  await bed.restart(() => {
    cluster.create(aNode('node-1'));
    for (let n = 100; n < 400; n++) {
      cluster.create(aPod(`s${n}-1`));
      cluster.create(aService(`s${n}`));
    }
  });
  const planned = [];
  bed.runtime.bus.on('plan', ({ actor }) => planned.push(actor.key));
  const pool = bed.runtime.pools.get('endpointslice');
  const startPool = pool.start.bind(pool);
  pool.start = () => {
    startPool();
    cluster.apply(aPod('s399-1', { ready: false }));
  };
  expect(await bed.settle()).toHaveLength(300);
  expect(planned[0]).toBe('default/s399');
});
