import { expect, test } from 'vitest';
import { anEndpoints, aService } from '../../../src/testing.ts';
import { MANAGED, startEndpoints } from './rig.ts';

const POD = { ip: '10.1.0.0', targetRef: { kind: 'Pod', name: 'web-0' } };
const VM = { ip: '10.9.9.9' };
const LEADER = { 'control-plane.alpha.kubernetes.io/leader': '{}' };
const NO_SELECTOR = { spec: { selector: null } };
const EXTERNAL_NAME = { spec: { type: 'ExternalName', externalName: 'example.com' } };

test.each([
  ['a removed selector', NO_SELECTOR],
  ['a switch to ExternalName', EXTERNAL_NAME],
])('%s leaves the addresses, with one Warning', async (_, patch) => {
  const { bed, cluster, subsets, events, addPods } = startEndpoints();
  cluster.create(aService('web'));
  addPods(0, 1);
  await bed.settle();
  cluster.patch('Service', 'default', 'web', patch);
  await bed.settle();
  addPods(1, 2);
  cluster.patch('Service', 'default', 'web', { metadata: { labels: { poke: 'x' } } });
  expect(await bed.settle()).toEqual([]);
  expect(subsets()).toEqual(['http:8080 -> 10.1.0.0']);
  expect(events()).toMatchObject([{ type: 'Warning', reason: 'LeftoverEndpoints', count: 1 }]);
});

test.each([
  ['only Pods', MANAGED, [POD], false, 0],
  ['Pods and an address added by hand', MANAGED, [POD, VM], true, 1],
  ['addresses that were all put in by hand', MANAGED, [VM], true, 0],
  ["Pods, and not the controller's label", {}, [POD], true, 0],
])('pruning an object with %s', async (_, labels, addresses, stays, warnings) => {
  const { bed, cluster, stored, events } = startEndpoints({ pruneLeftovers: true });
  cluster.create(aService('web', { selector: null }));
  cluster.create(anEndpoints('web', { labels, subsets: [{ addresses }] }));
  await bed.settle();
  expect([stored() !== undefined, events().length]).toEqual([stays, warnings]);
});

test('addresses put in by hand right after the selector is removed survive a Service watch that is behind', async () => {
  const { bed, cluster, subsets, addPods, lagWatch } = startEndpoints();
  cluster.create(aService('web'));
  addPods(0, 1);
  await bed.settle();
  lagWatch('services', 2000);
  cluster.patch('Service', 'default', 'web', NO_SELECTOR);
  cluster.patch('Endpoints', 'default', 'web', { subsets: [{ addresses: [VM] }] });
  expect(await bed.settle()).toEqual([]);
  expect(subsets()).toEqual(['-> 10.9.9.9']);
});

test('they survive too where a conflict, and not the watch, brings them to light', async () => {
  const { bed, cluster, subsets, addPods, lagWatch } = startEndpoints();
  cluster.create(aService('web'));
  await bed.settle();
  lagWatch('services', 2000);
  addPods(0, 1);
  cluster.patch('Service', 'default', 'web', NO_SELECTOR);
  bed.runtime.bus.once('plan', () => {
    cluster.patch('Endpoints', 'default', 'web', { subsets: [{ addresses: [VM] }] });
  });
  expect(await bed.settle()).toEqual([]);
  expect(subsets()).toEqual(['-> 10.9.9.9']);
});

test('they survive a selector that has come and gone again by the time the watch shows it', async () => {
  const { bed, cluster, subsets, lagWatch } = startEndpoints();
  cluster.create(aService('web', { selector: null }));
  cluster.create(anEndpoints('web'));
  await bed.settle();
  lagWatch('services', 2000);
  cluster.patch('Service', 'default', 'web', { spec: { selector: { app: 'web' } } });
  await bed.clock.advance(500);
  cluster.patch('Service', 'default', 'web', NO_SELECTOR);
  cluster.patch('Endpoints', 'default', 'web', { subsets: [{ addresses: [VM] }] });
  await bed.clock.advance(3000);
  expect(subsets()).toEqual(['-> 10.9.9.9']);
});

test('a change to a Pod costs one request', async () => {
  const { bed, cluster, addPods } = startEndpoints();
  cluster.create(aService('web'));
  await bed.settle();
  await bed.restart();
  await bed.settle();
  const methods: string[] = [];
  cluster.onRequest(({ method }) => methods.push(method));
  addPods(0, 1);
  await bed.settle();
  expect(methods).toEqual(['PUT']);
});

test("at start-up, an object without a Service goes only if it is the controller's", async () => {
  const { bed, cluster } = startEndpoints();
  await bed.restart(() => {
    cluster.create(anEndpoints('ours', { labels: MANAGED }));
    cluster.create(anEndpoints('hand-made'));
    cluster.create(anEndpoints('lock', { labels: MANAGED, annotations: LEADER }));
  });
  expect(await bed.settle()).toEqual([{ verb: 'delete', kind: 'Endpoints', name: 'ours' }]);
});

test('an object that is restored before its Service is left alone, label and all', async () => {
  const { bed, cluster } = startEndpoints();
  await bed.settle();
  cluster.create(anEndpoints('web', { labels: MANAGED }));
  expect(await bed.settle()).toEqual([]);
});

test('nothing is deleted for a Service that only the cache lacks', async () => {
  const { bed, cluster, stored, lagWatch } = startEndpoints();
  lagWatch('services', 2000);
  let created;
  cluster.onRequest(({ path }) => {
    if (path.includes('/services?') && path.includes('watch=')) created ??= cluster.create(aService('web'));
  });
  await bed.restart(() => cluster.create(anEndpoints('web', { labels: MANAGED })));
  expect(await bed.settle()).toEqual([]);
  expect(stored()).toBeDefined();
});

test('an object that a late write brings back is deleted after its Service', async () => {
  const { bed, cluster, stored, lagWatch } = startEndpoints();
  cluster.create(aService('web'));
  await bed.settle();
  lagWatch('services', 2000);
  cluster.delete('Service', 'default', 'web');
  await bed.clock.advance(3000);
  expect((await bed.settle()).map(({ verb }) => verb)).toEqual(['create', 'delete']);
  expect(stored()).toBeUndefined();
});

test('a hand-made object that is applied for the next Service is not taken for that of the last', async () => {
  const { bed, cluster, stored, lagWatch } = startEndpoints();
  cluster.create(aService('web', { selector: null }));
  cluster.create(anEndpoints('web'));
  await bed.settle();
  lagWatch('services', 2000);
  cluster.delete('Service', 'default', 'web');
  cluster.create(anEndpoints('web'));
  await bed.clock.advance(3000);
  expect(await bed.settle()).toEqual([]);
  expect(stored()).toBeDefined();
});

test('nor is one that was applied just after a Service without any went', async () => {
  const { bed, cluster, stored, lagWatch } = startEndpoints();
  cluster.create(aService('web', { selector: null }));
  await bed.settle();
  lagWatch('services', 2000);
  cluster.delete('Service', 'default', 'web');
  cluster.create(anEndpoints('web'));
  await bed.clock.advance(3000);
  expect(await bed.settle()).toEqual([]);
  expect(stored()).toBeDefined();
});

test('a hand-made object goes with the Service that it was seen with, where the server does not see to that', async () => {
  const { bed, cluster, lagWatch } = startEndpoints();
  const plans: any[] = [];
  cluster.create(aService('web', { selector: null }));
  cluster.create(anEndpoints('web'));
  await bed.settle();
  bed.runtime.bus.on('plan', ({ plan }) => plans.push(plan.endpoints));
  lagWatch('endpoints', 2000);
  cluster.delete('Service', 'default', 'web');
  await bed.clock.advance(100);
  expect(plans[0]).toMatchObject({ delete: [{ metadata: { name: 'web' } }], ifSubjectGone: true });
});
