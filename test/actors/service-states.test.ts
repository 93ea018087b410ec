import { describe, expect, test } from 'vitest';
import { endpointSliceType, mirroringType, selectorType } from '../../actors/index.ts';
import { aNode, anEndpoints, aPod, aService } from '../../src/testing.ts';
import { start } from '../define/rig.ts';

const ANNOTATED = { selector: null, annotations: { 'kube-troupe.dev/selector': 'app in (web)' } };

/** Follows the regions of the Service `web` by the bus alone. */
function watching(type, mode = 'replace') {
  const rig = start(type, { mode });
  const steps = [];
  rig.bed.runtime.bus.on('region', ({ to }) => steps.push(to));
  rig.cluster.create(aNode('node-1'));
  const after = async (change) => {
    change();
    await rig.bed.settle();
    return Object.fromEntries(
      steps
        .at(-1)
        .split(',')
        .map((leaf) => leaf.split('.')),
    );
  };
  return { ...rig, steps, after };
}

describe.each([
  ['endpointslice', 'replace', endpointSliceType, {}],
  ['endpointslice', 'shadow', endpointSliceType, {}],
  ['selector', 'alongside', selectorType, ANNOTATED],
  ['selector', 'shadow', selectorType, ANNOTATED],
])('the traffic of %s in %s mode', (_, mode, type, options) => {
  test('follows its Pods', async () => {
    const { cluster, after } = watching(type(), mode);
    const traffic = async (change) => (await after(change)).traffic;
    const pod = (name, more) => () => cluster.apply(aPod(name, more));
    expect(await traffic(() => cluster.create(aService('web', options)))).toBe('empty');
    expect(await traffic(pod('web-1', { ips: [], ready: false }))).toBe('down');
    expect(await traffic(pod('web-1', { ip: '10.0.0.1' }))).toBe('serving');
    expect(await traffic(pod('web-2', { ip: '10.0.0.2', ready: false }))).toBe('degraded');
    expect(await traffic(pod('web-1', { ip: '10.0.0.1', ready: false }))).toBe('down');
    expect(await traffic(pod('web-1', { ip: '10.0.0.1', phase: 'Succeeded' }))).toBe('down');
    expect(await traffic(() => cluster.delete('Pod', 'default', 'web-2', { gracePeriodSeconds: 30 }))).toBe('empty');
  });

  test('stays serving while Pods drain in a rollout', async () => {
    const { cluster, after, steps } = watching(type(), mode);
    await after(() => [aPod('web-1'), aPod('web-2'), aService('web', options)].forEach((it) => cluster.create(it)));
    const before = steps.length;
    await after(() => cluster.create(aPod('web-3')));
    await after(() => cluster.delete('Pod', 'default', 'web-1', { gracePeriodSeconds: 30 }));
    const unready = { status: { conditions: [{ type: 'Ready', status: 'False' }] } };
    expect(await after(() => cluster.patch('Pod', 'default', 'web-1', unready))).toMatchObject({ traffic: 'serving' });
    expect(steps).toHaveLength(before);
  });
});

test('a Service is down if no Pod has its port, and serves if it asks for none', async () => {
  const { cluster, after } = watching(endpointSliceType());
  cluster.create(aPod('web-1'));
  const traffic = async (options) =>
    (await after(() => cluster.apply(aService('web', { headless: true, ...options })))).traffic;
  expect(await traffic({ ports: [{ port: 80, targetPort: 'htp' }] })).toBe('down');
  expect(await traffic({ ports: [] })).toBe('serving');
});

test('a restart after a crash is no step of its regions', async () => {
  const { bed, cluster, after, steps, actor } = watching(endpointSliceType());
  await after(() => [aPod('web-1'), aService('web')].forEach((it) => cluster.create(it)));
  await after(() => actor('web').fail(new Error('boom')));
  expect([steps, bed.runtime.pools.get('endpointslice').actors.get('default/web').restarts]).toEqual([
    ['traffic.serving,source.selecting'],
    1,
  ]);
});

test('a Pod that flips in a degraded Service is no step of its regions', async () => {
  const { cluster, after, steps } = watching(endpointSliceType());
  await after(() =>
    [aPod('web-1'), aPod('web-2', { ready: false }), aPod('web-3'), aService('web')].forEach((it) =>
      cluster.create(it),
    ),
  );
  const before = steps.length;
  expect(await after(() => cluster.apply(aPod('web-3', { ready: false })))).toMatchObject({ traffic: 'degraded' });
  expect(steps).toHaveLength(before);
});

test('a Service is frozen without its selector, goes down with its last Pod, and is handed to the annotation', async () => {
  const { cluster, after, reasons } = watching(endpointSliceType({ pruneLeftovers: false }));
  const patch = (change) => () => cluster.patch('Service', 'default', 'web', change);
  await after(() => [aPod('web-1'), aService('web')].forEach((it) => cluster.create(it)));
  expect(await after(patch({ spec: { selector: null } }))).toEqual({ traffic: 'serving', source: 'frozen' });
  expect(await after(() => cluster.apply(aPod('web-1', { ready: false })))).toEqual({
    traffic: 'down',
    source: 'frozen',
  });
  expect(await after(patch({ metadata: { annotations: ANNOTATED.annotations } }))).toMatchObject({
    source: 'handingOver',
  });
  expect(await after(patch({ spec: { selector: { app: 'web' } } }))).toMatchObject({ source: 'selecting' });
  expect(reasons()).toEqual(['LeftoverEndpointSlices']);
});

test('--prune-leftovers leaves the slices of a Service that moves to the annotation for the selector type', async () => {
  const { bed, cluster, after } = watching(endpointSliceType({ pruneLeftovers: true }));
  await after(() => [aPod('web-1'), aService('web')].forEach((it) => cluster.create(it)));
  cluster.patch('Service', 'default', 'web', {
    spec: { selector: null },
    metadata: { annotations: ANNOTATED.annotations },
  });
  expect(await bed.settle()).toEqual([]);
});

test("a mirror's traffic follows its Endpoints object, and it hands over for a second", async () => {
  const { bed, cluster, after } = watching(mirroringType());
  const list = (addresses, notReadyAddresses) => () =>
    cluster.apply(anEndpoints('web', { subsets: [{ addresses, notReadyAddresses, ports: [{ port: 80 }] }] }));
  const [a, b] = [{ ip: '192.0.2.1' }, { ip: '192.0.2.2' }];
  expect(await after(() => cluster.create(aService('web', { selector: null })))).toEqual({
    traffic: 'empty',
    source: 'released',
  });
  expect(await after(list([a], [b]))).toEqual({ traffic: 'degraded', source: 'mirroring' });
  expect(await after(list([], [a, b]))).toMatchObject({ traffic: 'down' });
  expect(await after(list([a, b], []))).toMatchObject({ traffic: 'serving' });
  const selects = () => cluster.patch('Service', 'default', 'web', { spec: { selector: { app: 'web' } } });
  expect([await after(selects), cluster.list('EndpointSlice').length]).toEqual([
    { traffic: 'serving', source: 'handingOver' },
    1,
  ]);
  await bed.clock.advance(1000);
  expect(cluster.list('EndpointSlice')).toEqual([]);
});
