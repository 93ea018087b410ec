import { expect, test } from 'vitest';
import { anEndpoints, aNode, aService } from '../../../src/testing.ts';
import { webPod } from '../../actors/endpoints/rig.ts';
import { subset } from '../../actors/mirroring/rig.ts';
import { GRACE_MS, startWatched } from './rig.ts';

const AUTO = { annotations: { 'service.kubernetes.io/topology-mode': 'Auto' } };

/** Makes the change while nothing writes, and waits out the grace period. */
async function after(change, options = {}) {
  const rig = await startWatched(options);
  await rig.bed.stop();
  await change(rig);
  await rig.clock.advance(GRACE_MS + 1000);
  return rig;
}

const service =
  (patch) =>
  ({ cluster }) =>
    cluster.patch('Service', 'default', 'web', patch);
const pod =
  (n, options?) =>
  ({ cluster }) =>
    cluster.apply(webPod(n, { node: 'node-a', ...options }));
const removePod =
  (options) =>
  ({ cluster }) =>
    cluster.delete('Pod', 'default', 'web-0', options);

test.each([
  ['a deleted Pod', removePod({ gracePeriodSeconds: 0 }), ['DeadAddress'], ['DeadAddress']],
  ['a terminating Pod', removePod({}), ['WrongCondition'], ['DeadAddress']],
  ['a new Pod', pod(9), ['MissingAddress'], ['MissingAddress']],
  ['an unready Pod', pod(0, { ready: false }), ['WrongCondition'], ['WrongCondition']],
  [
    'a Pod made again',
    (rig) => [removePod({ gracePeriodSeconds: 0 })(rig), pod(0)(rig)],
    ['WrongTarget'],
    ['WrongTarget'],
  ],
  [
    'a new target port',
    service({ spec: { ports: [{ name: 'http', port: 80, targetPort: 9 }] } }),
    ['WrongPort'],
    ['WrongPort'],
  ],
  ["a Node's new zone", ({ cluster }) => cluster.apply(aNode('node-b', { zone: 'c' })), ['WrongZone'], []],
  ['a traffic distribution', service({ spec: { trafficDistribution: 'PreferClose' } }), ['WrongHints'], []],
  ['a new label', service({ metadata: { labels: { team: 'x' } } }), ['WrongMetadata'], ['WrongMetadata']],
  ['a removed selector', service({ spec: { selector: null } }), ['Leftover'], ['Leftover']],
  ['a deleted Service', ({ cluster }) => cluster.delete('Service', 'default', 'web'), ['Leftover'], []],
  [
    'a Service made again',
    ({ cluster }) => [cluster.delete('Service', 'default', 'web'), cluster.create(aService('web'))],
    ['WrongMetadata'],
    ['MissingAddress'],
  ],
  [
    'an Endpoints object at odds with the slices',
    ({ cluster }) => cluster.patch('Endpoints', 'default', 'web', { subsets: [subset('10.9.9.9', 'http:8080')] }),
    [],
    ['DeadAddress', 'MissingAddress'],
  ],
])('%s is named for what is wrong', async (_, change, inSlices, inEndpoints) => {
  const { kindsOf } = await after(change);
  expect([kindsOf('endpointslice'), kindsOf('endpoints')]).toEqual([inSlices, inEndpoints]);
});

test('a message names the address, its Pod and both values', async () => {
  const { driftOf } = await after(pod(0, { ready: false }));
  expect(driftOf('endpointslice')).toMatchObject([
    { resource: 'EndpointSlice', message: '10.1.0.0 (Pod web-0) is published as ready instead of not ready' },
  ]);
});

test('a Service without Pods still needs its objects', async () => {
  const { driftOf } = await after(({ cluster }) => cluster.create(aService('idle')));
  expect([...driftOf('endpointslice', 'idle'), ...driftOf('endpoints', 'idle')]).toMatchObject([
    { kind: 'MissingObject', message: 'there is no IPv4 EndpointSlice' },
    { kind: 'MissingObject', message: 'there is no Endpoints object' },
  ]);
});

test.each([
  ['a port that is dropped', [subset('10.0.0.1 10.0.0.2'), subset('!10.0.0.2', 'b:81')], ['WrongPort']],
  [
    'readiness that swaps ports',
    [subset('10.0.0.1', 'a:80 b:81'), subset('!10.0.0.2'), subset('10.0.0.2', 'b:81')],
    ['WrongCondition'],
  ],
])('in a mirror, %s is drift', async (_, subsets, kinds) => {
  const { bed, cluster, clock, kindsOf } = await startWatched();
  cluster.create(aService('db', { selector: null }));
  const before = [subset('10.0.0.1', 'a:80 b:81'), subset('10.0.0.2'), subset('!10.0.0.2', 'b:81')];
  cluster.create(anEndpoints('db', { subsets: before }));
  await bed.settle();
  await bed.stop();
  cluster.apply(anEndpoints('db', { subsets }));
  await clock.advance(GRACE_MS + 1000);
  expect(kindsOf('mirroring', 'db')).toEqual(kinds);
});

const copySlice =
  (edit) =>
  ({ cluster }) => {
    const [{ metadata, ...slice }] = cluster.list('EndpointSlice');
    const { namespace, labels, ownerReferences } = metadata;
    cluster.create({ ...slice, ...edit(slice), metadata: { name: 'zz-copy', namespace, labels, ownerReferences } });
  };

test.each([
  ['a lower slice limit', () => {}, { types: { maxEndpointsPerSlice: 2 } }],
  ['a lower slice limit with zone hints', () => {}, { service: AUTO, types: { maxEndpointsPerSlice: 2 } }],
  ['an endpoint in two slices', copySlice(({ endpoints }) => ({ endpoints: endpoints.slice(0, 1) })), {}],
  ['a spare placeholder', copySlice(() => ({ endpoints: [], ports: [] })), {}],
  [
    'an Endpoints object from before the managed-by label',
    ({ cluster }) => cluster.patch('Endpoints', 'default', 'web', { metadata: { labels: null } }),
    {},
  ],
])('%s is worth a write, but is no drift', async (_, change, options) => {
  let writes = 0;
  const { events } = await after((rig) => {
    rig.runtime.bus.on('plan', ({ plan }) => {
      for (const { update = [], delete: remove = [] } of Object.values<any>(plan))
        writes += update.length + remove.length;
    });
    change(rig);
    service({ metadata: { annotations: { poke: 'x' } } })(rig);
  }, options);
  expect(writes).toBeGreaterThan(0);
  expect(events).toEqual([]);
});

test('a second listing of an endpoint in a stale state is drift', async () => {
  const stale = ({ endpoints: [first] }) => ({ endpoints: [{ ...first, conditions: { ready: false } }] });
  expect((await after(copySlice(stale))).kindsOf('endpointslice')).toEqual(['WrongCondition']);
});

const hint =
  (zones) =>
  ({ editSlice }) =>
    editSlice(({ endpoints }) =>
      endpoints.forEach((endpoint, n) => (endpoint.hints = { forZones: [{ name: zones[n] }] })),
    );

test.each([
  ['bbbaaa', []],
  ['aaabbb', []],
  ['aaaaaa', ['WrongHints']],
])('zone hints %s give %j', async (zones, kinds) => {
  expect((await after(hint(zones), { service: AUTO })).kindsOf('endpointslice')).toEqual(kinds);
});

test('valid hints in a slice that is wrong in another way are no drift of their own', async () => {
  const change = (rig) => [hint('bbbaaa')(rig), service({ metadata: { labels: { team: 'x' } } })(rig)];
  expect((await after(change, { service: AUTO })).kindsOf('endpointslice')).toEqual(['WrongMetadata']);
});
