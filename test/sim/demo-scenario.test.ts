import { expect, it } from 'vitest';
import { endpointSliceType } from '../../actors/endpointslice/index.ts';
import leader from '../../actors/examples/leader.ts';
import { fallbackType } from '../../actors/fallback/index.ts';
import { mirroringType } from '../../actors/mirroring/index.ts';
import { selectorType } from '../../actors/selector/index.ts';
import { InputError } from '../../src/base/input-error.ts';
import { DemoScenario } from '../../src/sim/demo/demo-scenario.ts';
import { EmbeddedCluster } from '../../src/sim/embedded-cluster.ts';
import { seededRandom } from '../../src/sim/seeded-random.ts';
import { VirtualClock } from '../../src/sim/virtual-clock.ts';
import type { WireEndpointSlice, WirePod } from '../../src/kube/admission/wire-objects.ts';
import { start } from '../define/rig.ts';

function started() {
  const clock = new VirtualClock();
  const random = seededRandom(1);
  const cluster = new EmbeddedCluster({ clock, random });
  const story: string[] = [];
  const demo = new DemoScenario(cluster, { clock, random, onNarrate: (text) => story.push(text) });
  demo.start();
  const pods = (app: string) => cluster.list<WirePod>('Pod').filter(({ metadata }) => metadata.labels?.app === app);
  const ready = (app: string) =>
    pods(app).filter((pod) => pod.status?.conditions?.[0]?.status === 'True' && !pod.metadata.deletionTimestamp);
  return { clock, cluster, demo, story, pods, ready };
}

it('goes on by itself with a bounded number of Pods, and leaves no timer when stopped', async () => {
  const { clock, cluster, demo, story } = started();
  await clock.advance(220_000);
  story.length = 0;
  await clock.advance(200_000);
  for (const act of ['Rolling', 'Scaling', 'Lost', 'Regained', 'Cut']) expect(story.join('\n')).toContain(act);
  expect(cluster.list('Pod').length).toBeLessThan(500);
  demo.stop();
  expect(clock.pendingTimers).toBe(0);
});

it('tells in its first minute of a bad rollout, its outage and its end, a selector Service, a new leader and a failover', async () => {
  const { bed, cluster } = start([endpointSliceType(), mirroringType(), selectorType(), fallbackType(), leader]);
  const seen: string[] = [];
  bed.runtime.bus
    .on('outage', ({ change, outage }) => seen.push(`${outage.service} ${change} ${outage.cause.reason}`))
    .on('region', ({ actor, to }) => actor.type === 'selector' && seen.push(`${actor.key} ${to.split(',')[0]}`))
    .on('transition', ({ actor, from, to }) => actor.type === 'leader' && from !== to && seen.push(`leader ${to}`));
  const demo = new DemoScenario(cluster, { clock: bed.clock, random: seededRandom(1) });
  demo.start();
  await bed.clock.advance(60_000);
  demo.stop();
  expect(seen.filter((line) => !line.startsWith('shop/'))).toEqual([
    'checkout began OOMKilled',
    'checkout ended OOMKilled',
    'leader grace',
    'leader routing',
    'inventory began OOMKilled',
    'inventory covered OOMKilled',
    'inventory ended OOMKilled',
  ]);
  expect(seen).toContain('shop/backends traffic.degraded');
});

it('rolls every Pod without dropping below the number asked for', async () => {
  const { clock, demo, pods, ready } = started();
  demo.roll('shop/search');
  for (let step = 0; step < 39; step++) {
    await clock.advance(500);
    expect(ready('search').length).toBeGreaterThanOrEqual(12);
  }
  expect(pods('search').map(({ metadata }) => metadata.labels?.revision)).toEqual(Array(12).fill('2'));
});

it('scales Pods and hand-made addresses alike', async () => {
  const { clock, cluster, demo, ready } = started();
  demo.scale('queue', 9);
  demo.scale('checkout', 0);
  demo.scale('warehouse', 5);
  await clock.advance(15_000);
  expect([ready('queue').length, ready('checkout').length]).toEqual([9, 0]);
  expect(cluster.get('Endpoints', 'shop', 'warehouse')).toMatchObject({ subsets: [{ addresses: { length: 5 } }] });
});

it("takes a zone's Pods down and up with it, even when it is the last", async () => {
  const { clock, demo, ready } = started();
  demo.failZone('zone-a');
  await clock.advance(1000);
  expect(ready('search')).toHaveLength(8);
  for (const { name } of demo.zones) demo.failZone(name);
  demo.scale('search', 13);
  await clock.advance(1000);
  expect(ready('search')).toHaveLength(0);
  for (const { name } of demo.zones) demo.restoreZone(name);
  await clock.advance(3000);
  expect(ready('search')).toHaveLength(13);
});

it('tampers with a slice of the named Service', () => {
  const { cluster, demo } = started();
  const metadata = { name: 'a', namespace: 'shop', labels: { 'kubernetes.io/service-name': 'queue' } };
  const body = { addressType: 'IPv4', endpoints: [{ addresses: ['10.0.0.1'] }] };
  cluster.create({ apiVersion: 'discovery.k8s.io/v1', kind: 'EndpointSlice', metadata, ...body });
  const published = () => cluster.get<WireEndpointSlice>('EndpointSlice', 'shop', 'a')?.endpoints?.length ?? 0;
  demo.tamper('search');
  expect(published()).toBe(1);
  demo.tamper('queue');
  expect(published()).toBe(0);
});

it('refuses an unknown Service or zone, and a size out of bounds', () => {
  const { demo } = started();
  expect(() => demo.roll('constructor')).toThrow(InputError);
  expect(() => demo.failZone('mars')).toThrow('choose from zone-a');
  for (const size of [-1, 1.5, 1001, NaN]) expect(() => demo.scale('queue', size)).toThrow('from 0 to 1000');
});
