import { expect, test } from 'vitest';
import { logDrift } from '../../../src/observe/drift/log-drift.ts';
import { aNode, aPod, aService } from '../../../src/testing.ts';
import { webPod } from '../../actors/endpoints/rig.ts';
import { GRACE_MS, startWatched } from './rig.ts';

const setPod = (cluster, n, ready = true) => cluster.apply(webPod(n, { node: 'node-a', ready }));
const ofSlices = (events) => events.filter(({ actor }) => actor.type === 'endpointslice');
const counts = (events) =>
  ofSlices(events).map(({ appeared, healed, current }) => [appeared.length, healed.length, current.length]);

test.each(['shadow', 'alongside'])(
  'in %s mode, drift is reported once after the grace period, and cleared when it heals',
  async (mode) => {
    const { bed, cluster, clock, runtime, events, measured } = await startWatched({ watcher: { mode } });
    const gauge = () => measured('troupe_drift').reduce((sum, { value }) => sum + value, 0);
    await bed.stop();
    setPod(cluster, 0, false);
    await clock.advance(GRACE_MS - 1);
    expect(events).toEqual([]);
    await clock.advance(1);
    expect([counts(events), gauge(), runtime.drift.count('endpointslice')]).toEqual([[[1, 0, 1]], 2, 1]);
    expect(measured('troupe_drift').map(({ labels }) => labels)).toContainEqual({
      type: 'endpoints',
      kind: 'WrongCondition',
    });

    cluster.patch('Service', 'default', 'web', { metadata: { annotations: { poke: 'x' } } });
    await clock.advance(10 * GRACE_MS);
    await bed.restart();
    await bed.settle();
    expect([counts(events), gauge(), runtime.drift.count('endpointslice')]).toEqual([
      [
        [1, 0, 1],
        [0, 1, 0],
      ],
      0,
      0,
    ]);
  },
);

test('each difference has a grace period of its own', async () => {
  const { bed, cluster, clock, events } = await startWatched({ watcher: { driftGraceMs: 10_000 } });
  await bed.stop();
  setPod(cluster, 0, false);
  await clock.advance(6000);
  setPod(cluster, 1, false);
  await clock.advance(9000);
  expect(counts(events)).toEqual([[1, 0, 1]]);
  await clock.advance(1000);
  expect(counts(events)).toEqual([
    [1, 0, 1],
    [1, 0, 2],
  ]);
});

test('steady churn under a controller that is always behind is lag, not drift', async () => {
  const { bed, cluster, clock, runtime, events, measured } = await startWatched({ stock: { batchPeriodMs: 4500 } });
  for (let n = 10; n < 130; n++) {
    setPod(cluster, n);
    await clock.advance(1000);
  }
  await bed.settle();
  expect([events, runtime.drift.count('endpointslice')]).toEqual([[], 0]);
  const lags = measured('troupe_stock_lag_seconds').filter(({ labels }) => labels.type === 'endpointslice');
  expect(lags.map(({ value }) => value)).toEqual(Array(24).fill(4.5));
});

test('a published value that stays wrong is one drift, though the right value changes', async () => {
  const { bed, cluster, clock, events } = await startWatched();
  await bed.stop();
  for (let targetPort = 1; targetPort < 10; targetPort++) {
    cluster.patch('Service', 'default', 'web', { spec: { ports: [{ name: 'http', port: 80, targetPort }] } });
    await clock.advance(GRACE_MS / 3);
  }
  expect(counts(events)).toEqual([[6, 0, 6]]);
});

test('a change that is taken back before any write is neither drift nor lag', async () => {
  const { bed, cluster, clock, events, measured } = await startWatched();
  await bed.stop();
  setPod(cluster, 0, false);
  await clock.advance(GRACE_MS / 2);
  setPod(cluster, 0);
  await clock.advance(2 * GRACE_MS);
  expect([events, measured('troupe_stock_lag_seconds')]).toEqual([[], []]);
});

test('while our own watch is down, the stock controller is not blamed for what we cannot see', async () => {
  let down = false;
  const intercept = (transport) => ({
    send: (request) =>
      down && request.path.includes('endpointslices') ? Promise.reject(new Error('no route')) : transport.send(request),
  });
  const { cluster, clock, events } = await startWatched({ watcher: { intercept } });
  down = true;
  cluster.breakWatches();
  setPod(cluster, 0, false);
  await clock.advance(3 * GRACE_MS);
  down = false;
  await clock.advance(3 * GRACE_MS);
  expect(events).toEqual([]);
});

/** Holds back what the open watches of one resource bring. */
function laggingWatch(plural) {
  let held: (() => void)[] | undefined;
  const intercept = (transport) => ({
    async send(request) {
      const response = await transport.send(request);
      if (!request.path.includes(`/${plural}?`) || !request.path.includes('watch=')) return response;
      const read = (take) => response.read((chunk) => (held ? void held.push(() => take(chunk)) : take(chunk)));
      return { status: response.status, headers: response.headers, read };
    },
  });
  const release = () => {
    for (const deliver of held ?? []) deliver();
    held = undefined;
  };
  return { intercept, hold: () => (held = []), release };
}

test.each([
  ['pods', 'a new Pod', (cluster) => setPod(cluster, 9)],
  ['pods', 'a deleted Pod', (cluster) => cluster.delete('Pod', 'default', webPod(0).metadata.name)],
  ['endpointslices', 'an unready Pod', (cluster) => setPod(cluster, 0, false)],
  [
    'services',
    'a new selector',
    (cluster) => cluster.patch('Service', 'default', 'web', { spec: { selector: { app: 'x' } } }),
  ],
  ['nodes', 'a new zone', (cluster) => cluster.apply(aNode('node-a', { zone: 'c' }))],
])('an open watch of %s that lags makes no drift of %s', async (plural, _, change) => {
  const { intercept, hold, release } = laggingWatch(plural);
  const { cluster, clock, events } = await startWatched({ watcher: { intercept } });
  hold();
  change(cluster);
  await clock.advance(GRACE_MS + 6000);
  release();
  await clock.advance(2 * GRACE_MS);
  expect(events).toEqual([]);
});

test('true drift is reported as soon as a lagging watch has caught up, and a long lag is told', async () => {
  const { intercept, hold, release } = laggingWatch('pods');
  const { bed, cluster, clock, runtime, events, kindsOf } = await startWatched({ watcher: { intercept } });
  const warnings = new Set();
  runtime.bus.on('warning', ({ error }) => warnings.add(error.message));
  await bed.stop();
  setPod(cluster, 0, false);
  await clock.advance(1000);
  hold();
  cluster.create(aPod('other', { labels: { app: 'other' } }));
  await clock.advance(GRACE_MS + 70_000);
  expect([events, ...warnings]).toEqual([[], 'the watch of pods is over a minute behind the server']);
  release();
  await clock.advance(1000);
  expect(kindsOf('endpointslice')).toEqual(['WrongCondition']);
});

test('Services that drift together share one live list of each kind', async () => {
  const lists: string[] = [];
  const intercept = (transport) => ({
    send: (request) => (request.path.includes('watch=') || lists.push(request.path), transport.send(request)),
  });
  const { bed, cluster, clock, runtime } = await startWatched({ watcher: { intercept } });
  await bed.stop();
  for (let n = 0; n < 20; n++) cluster.create(aService(`web-${n}`));
  lists.length = 0;
  await clock.advance(10 * GRACE_MS);
  expect(runtime.drift.count('endpointslice')).toBeGreaterThanOrEqual(20);
  expect(lists.filter((path) => path.includes('/namespaces/default/pods'))).toHaveLength(1);
});

test("the watcher's own batch period is not held against the stock controller", async () => {
  const options = { stock: { batchPeriodMs: 61_000 }, types: { batchPeriodMs: 60_000 } };
  const { cluster, clock, events } = await startWatched(options);
  setPod(cluster, 0, false);
  await clock.advance(10 * GRACE_MS);
  expect(events).toEqual([]);
});

test('a standby in replace mode reports no drift', async () => {
  const { bed, cluster, clock, runtime, events } = await startWatched({
    watcher: {
      mode: 'replace',
      election: { namespace: 'default', identity: 'standby' },
      intercept: (transport) => ({
        send: (request) =>
          request.path.includes('leases') ? Promise.reject(new Error('no route')) : transport.send(request),
      }),
    },
  });
  const withheld: boolean[] = [];
  runtime.bus.on('plan', (event) => withheld.push(event.withheld));
  await bed.stop();
  setPod(cluster, 0, false);
  await clock.advance(3 * GRACE_MS);
  expect([withheld, events]).toEqual([[true, true], []]);
});

test('drift ends with its Service, and a stop neither heals drift nor leaves a timer', async () => {
  const { bed, cluster, clock, runtime, events } = await startWatched();
  await bed.stop();
  setPod(cluster, 9);
  await clock.advance(GRACE_MS);
  cluster.delete('Service', 'default', 'web');
  await clock.advance(GRACE_MS);
  expect([runtime.drift.count('endpoints'), runtime.drift.count('endpointslice')]).toEqual([0, 1]);
  const told = events.length;
  await runtime.stop();
  expect([events.length, clock.pendingTimers]).toEqual([told, 0]);
});

test('the log has one line for many differences, and names the gravest', () => {
  const lines: any[] = [];
  const log: any = { warn: (...line) => lines.push(line) };
  const kinds = [...Array(6).fill('WrongZone'), 'DeadAddress'];
  const appeared: any = kinds.map((kind, n) => ({ kind, message: `m${n}` }));
  logDrift(log, { actor: { type: 't', key: 'k' }, appeared, healed: [], current: appeared });
  expect(lines).toEqual([
    [{ kinds: 'DeadAddress,WrongZone', count: 7, details: 'm6; m0; m1; m2; m3; and 2 more' }, 'drift'],
  ]);
});
