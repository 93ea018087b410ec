import { expect, onTestFinished, test } from 'vitest';
import { endpointSliceType } from '../../actors/endpointslice/index.ts';
import { aNode, aPod, aService, TestBed } from '../../src/testing.ts';

test('a slice that came and went while the watch was down is made again right after the relist', async () => {
  let stalled = false;
  const intercept = (transport) => ({
    async send(request) {
      const response = await transport.send(request);
      if (!request.path.includes('/endpointslices?watch')) return response;
      return { ...response, read: (onChunk) => response.read((chunk) => stalled || onChunk(chunk)) };
    },
  });
  const bed = new TestBed(endpointSliceType(), { intercept });
  onTestFinished(() => bed.stop());
  const { clock, cluster } = bed;
  await bed.settle();
  stalled = true;
  for (const object of [aNode('node-1'), aPod('web-0'), aService('web')]) cluster.create(object);
  // By now the live reads for the missing echo are 40 s apart.
  await clock.advance(36_000);
  cluster.delete('EndpointSlice', 'default', cluster.list('EndpointSlice')[0].metadata.name);
  stalled = false;
  cluster.compact();
  cluster.breakWatches();
  await clock.advance(2000);
  expect(cluster.list('EndpointSlice')).toHaveLength(1);
});
