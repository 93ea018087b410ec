import { expect, test } from 'vitest';
import { endpointSliceType } from '../../actors/endpointslice/index.ts';
import { aNode, aPod, aService } from '../../src/testing.ts';
import { start } from '../define/rig.ts';

/** A Service that has just had a new Pod every 10 ms for 3 s. */
async function busy() {
  const { bed, cluster } = start(endpointSliceType({ maxEndpointsPerSlice: 1000 }));
  for (const object of [aNode('node-1'), aService('web'), aService('db')]) cluster.create(object);
  await bed.settle();
  await bed.clock.advance(1000);
  const written = [];
  bed.runtime.bus.on('write', ({ actor, write }) =>
    written.push({ key: actor.key, at: bed.clock.monotonic(), endpoints: write.after.endpoints.length }),
  );
  const began = bed.clock.monotonic();
  for (let n = 0; n < 300; n++) {
    cluster.create(aPod(`web-${n}`));
    await bed.clock.advance(10);
  }
  return { bed, cluster, written, began };
}

test('a Service that never rests writes ten changes at once, and then every 100 ms, and loses none', async () => {
  const { bed, written, began } = await busy();
  await bed.clock.advance(100);
  const times = written.map(({ at }) => at - began);
  expect(times.slice(0, 13)).toEqual([0, 10, 20, 30, 40, 50, 60, 70, 80, 90, 100, 200, 300]);
  expect([times.length, written.at(-1).endpoints]).toEqual([40, 300]);
});

test('a change to that Service itself does not wait, and nor does another Service', async () => {
  const { bed, cluster, written } = await busy();
  await bed.clock.advance(10);
  written.length = 0;
  cluster.apply(aService('web', { labels: { tier: 'new' } }));
  cluster.create(aPod('db-1'));
  await bed.clock.flush();
  expect(new Set(written.map(({ key }) => key))).toEqual(new Set(['default/db', 'default/web']));
});
