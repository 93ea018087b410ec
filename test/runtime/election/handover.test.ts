import { expect, test } from 'vitest';
import { aPod, aService } from '../../../src/testing.ts';
import { rig } from './rig.ts';

test('a successor that has yet to see a Pod turn ready does not publish it as unready again', async () => {
  const { clock, start, setReady, published } = rig();
  const [a, b] = [await start('a'), await start('b')];
  b.watches.pods.shut();
  setReady(true);
  await clock.advance(10);
  void a.runtime.stop();
  await clock.advance(1000);
  expect([b.role, published()]).toEqual(['leader', [true]]);
  b.watches.pods.open();
  await clock.advance(1000);
  expect(b.sliceWrites).toEqual([]);
  setReady(false);
  await clock.advance(10);
  expect(published()).toEqual([false]);
});

test('a successor whose watch stays behind lists again, and then writes', async () => {
  const { clock, start, setReady, published } = rig();
  const [a, b] = [await start('a'), await start('b')];
  b.watches.pods.shut();
  setReady(true);
  await clock.advance(2010);
  a.kill();
  setReady(false);
  await clock.advance(19_000);
  expect([b.role, published()]).toEqual(['leader', [true]]);
  await clock.advance(2000);
  expect(published()).toEqual([false]);
});

test("a successor does not repeat a create that neither leader's watch has shown", async () => {
  const { clock, cluster, start, slices } = rig();
  const [a, b] = [await start('a'), await start('b')];
  for (const { watches } of [a, b]) watches.endpointslices.shut();
  cluster.create(aService('api', { selector: { app: 'api' } }));
  await clock.advance(10);
  void a.runtime.stop();
  await clock.advance(1000);
  expect([b.role, b.sliceWrites, slices().length]).toEqual(['leader', [], 2]);
});

test("once its cache is past the last leader's writes, a successor reads nothing live", async () => {
  const { clock, cluster, start, setReady } = rig();
  const [a, b] = [await start('a'), await start('b')];
  void a.runtime.stop();
  setReady(true);
  await clock.advance(10);
  b.sent.length = 0;
  cluster.create(aService('api', { selector: { app: 'api' } }));
  await clock.advance(10);
  expect(b.sent).toEqual(['POST endpointslices']);
});

test('a successor plans first for the Services that have writes waiting', async () => {
  const { clock, cluster, start } = rig();
  for (let n = 0; n < 100; n++) cluster.create(aService(`idle-${n}`, { selector: { app: 'none' } }));
  const [a, b] = [await start('a'), await start('b')];
  a.kill();
  cluster.create(aService('late'));
  await clock.advance(10);
  const planned = [];
  b.runtime.bus.on('plan', ({ actor }) => planned.push(actor.key));
  await clock.advance(15_000);
  expect(planned).toEqual(['default/late']);
  await clock.advance(500);
  expect(new Set(planned).size).toBe(102);
});

test.each(['', 'pods', 'pods=x,=,things.example.com=9'])('a note that reads "%s" holds nobody up', async (note) => {
  const { cluster, start, published } = rig();
  const metadata = { namespace: 'kube-system', name: 'kube-troupe', annotations: { 'kube-troupe.dev/handover': note } };
  cluster.create({ apiVersion: 'coordination.k8s.io/v1', kind: 'Lease', metadata });
  await start('a');
  expect(published()).toEqual([false]);
});

test('a successor that is behind in a namespace that it may no longer read leaves that one alone, and serves the rest', async () => {
  const { clock, cluster, start, setReady, published } = rig();
  const options = { namespaces: ['default', 'lost'] };
  const [a, b] = [await start('a', options), await start('b', options)];
  const lost = () => cluster.list('EndpointSlice', 'lost').flatMap(({ endpoints }) => endpoints ?? []).length;
  cluster.create(aService('api', { namespace: 'lost' }));
  b.forbidden = /lost\/pods/;
  cluster.breakWatches();
  cluster.create(aPod('api-0', { namespace: 'lost' }));
  await clock.advance(3000);
  void a.runtime.stop();
  await clock.advance(3000);
  cluster.create(aPod('api-1', { namespace: 'lost' }));
  setReady(true);
  await clock.advance(100);
  expect([b.role, published(), lost()]).toEqual(['leader', [true, true], 1]);
  b.forbidden = undefined;
  await clock.advance(15_000);
  expect(lost()).toBe(2);
});

test('a standby with a broken watch lets one without go first', async () => {
  const { clock, cluster, start } = rig();
  const [a, stale, warm] = [await start('a'), await start('stale'), await start('warm')];
  stale.forbidden = /pods/;
  cluster.breakWatches();
  await clock.advance(3000);
  warm.sends.leases.shut();
  void a.runtime.stop();
  await clock.advance(1000);
  warm.sends.leases.open();
  await clock.advance(3000);
  expect([stale.role, warm.role]).toEqual(['standby', 'leader']);
});
