import { expect, test } from 'vitest';
import leader from '../../actors/examples/leader.ts';
import peers from '../../actors/examples/peers.ts';
import { aPod, aService } from '../../src/testing.ts';
import { start } from '../define/rig.ts';

test('the peers ConfigMap lists ready Pods only', async () => {
  const { bed, cluster } = start(peers);
  cluster.create(aService('web', { annotations: { 'example.com/peers': 'true' } }));
  cluster.create(aPod('web-1', { ip: '10.0.0.1' }));
  cluster.create(aPod('web-2', { ip: '10.0.0.2', ready: false }));
  await bed.settle();
  expect(cluster.get('ConfigMap', 'default', 'web-peers').data).toEqual({ peers: '10.0.0.1' });
});

test("the Lease's holder gets the traffic, and keeps it through the grace state, a restart included", async () => {
  const { bed, cluster, actor } = start(leader);
  const hold = (holderIdentity) => {
    const renewTime = new Date(bed.clock.now()).toISOString().replace('Z', '000Z');
    const spec = { holderIdentity, renewTime, leaseDurationSeconds: 10 };
    cluster.apply({ apiVersion: 'coordination.k8s.io/v1', kind: 'Lease', metadata: { name: 'lock' }, spec });
  };
  const after = async (ms) => {
    await bed.clock.advance(ms);
    const routed = cluster.list('EndpointSlice').flatMap(({ endpoints }) => endpoints.map((one) => one.targetRef.name));
    return [actor('db').state, ...routed];
  };
  cluster.create(aService('db', { selector: null, annotations: { 'example.com/lease': 'lock' } }));
  cluster.create(aPod('db-0'));
  cluster.create(aPod('db-1'));
  expect(await after(0)).toEqual(['vacant']);
  hold('db-0_abc');
  expect(await after(9000)).toEqual(['routing', 'db-0']);
  expect(await after(2000)).toEqual(['grace', 'db-0']);
  hold('db-1');
  expect(await after(0)).toEqual(['routing', 'db-1']);
  await after(11_000);
  await bed.restart();
  expect(await after(4000)).toEqual(['grace', 'db-1']);
  expect(await after(2000)).toEqual(['vacant']);
});
