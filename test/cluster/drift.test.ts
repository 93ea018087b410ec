import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { subset } from '../actors/mirroring/rig.ts';
import {
  type Api,
  type ControlPlane,
  describeCluster,
  eventually,
  type Stock,
  startControlPlane,
  type Troupe,
  ZONE_LABEL,
} from './control-plane.ts';
import { HoldingProxy } from './harness/holding-proxy.ts';
import { leastRights, SERVICE_ACCOUNT } from './harness/least-rights.ts';

/** The stock slice controller backs off for 1, 2 and then 4 s when it finds its own cache stale. */
const GRACE_MS = 10_000;

const MANAGED_BY = 'endpointslice.kubernetes.io/managed-by';
const AUTO = { annotations: { 'service.kubernetes.io/topology-mode': 'Auto' } };

// The tests are steps of one story, in order.
describeCluster('shadow mode beside the stock controllers, with a read-only token', () => {
  let plane: ControlPlane;
  let api: Api;
  let stock: Stock;
  let flags: string[];
  let addresses = 0;

  beforeAll(async () => {
    plane = await startControlPlane({ audit: true });
    api = plane.api;
    for (const zone of ['a', 'b']) await api.createNode({ name: zone, zone });
    // Its packing differs from ours, and so do its choices of hints.
    stock = await plane.startStock({ args: ['--max-endpoints-per-slice=7', '--mirroring-max-endpoints-per-subset=3'] });
    flags = await leastRights(plane, ['--mode=shadow', '--controllers=endpointslice,mirroring,endpoints']);
  });
  afterAll(() => plane?.stop());

  const shadow = async (ns, graceMs) =>
    (
      await plane.startTroupe([
        'run',
        ...flags,
        `--namespace=${ns}`,
        `--drift-grace=${graceMs}ms`,
        '--max-endpoints-per-slice=5',
      ])
    ).ready();
  const addPod = (ns, app, name, options = {}) =>
    api.createPod(ns, {
      name,
      labels: { app },
      node: 'a',
      ips: [`10.1.${++addresses >> 8}.${addresses & 255}`],
      ...options,
    });
  const addMirrored = async (ns, name, subsets) => {
    await api.createService(ns, name, { selector: undefined });
    await api.create('endpoints', ns, { metadata: { name }, subsets });
  };
  const published = (ns, name, count) =>
    eventually(async () =>
      expect((await api.slicesOf(ns, name)).flatMap(({ endpoints }) => endpoints ?? [])).toHaveLength(count),
    );
  const listed = (ns, name, count) =>
    eventually(async () => {
      const [{ addresses: ready = [], notReadyAddresses = [] }] = (await api.get('endpoints', ns, name)).subsets;
      expect(ready.length + notReadyAddresses.length).toBe(count);
    });
  /** The log's lines with this message, one entry for each kind: `service type kind`. */
  const logged = (troupe: Troupe, message = 'drift') =>
    troupe.logs
      .filter(({ msg }) => msg === message)
      .flatMap<string>(({ subject, type, kinds }) =>
        kinds.split(',').map((kind) => `${subject.split('/')[1]} ${type} ${kind}`),
      )
      .sort();

  it('is silent through a rolling update, and measures the lag', async () => {
    const ns = await api.createNamespace();
    const nodeOf = (n) => (n % 4 === 0 ? 'b' : 'a');
    for (let n = 0; n < 12; n++) await addPod(ns, 'web', `old-${n}`, { node: nodeOf(n) });
    const selector = { app: 'web' };
    await api.createService(ns, 'web');
    await api.createService(ns, 'auto', { selector }, AUTO);
    await api.createService(ns, 'close', { selector, trafficDistribution: 'PreferSameNode' });
    await api.createService(ns, 'headless', { selector, clusterIP: 'None', ports: [], publishNotReadyAddresses: true });
    await api.createService(ns, 'dual', { selector, ipFamilyPolicy: 'RequireDualStack' });
    await addMirrored(ns, 'db', [subset('10.0.0.1 !10.0.0.2 fd00::1')]);
    // Each Pod lacks one of 11 ports, so that there are 11 subsets to truncate.
    const ports = Array.from({ length: 11 }, (_, n) => ({ name: `p${n}`, containerPort: n + 1 }));
    const lacking = (n) => ({ spec: { containers: [{ name: 'c', image: 'c', ports: ports.toSpliced(n % 11, 1) }] } });
    await Promise.all(Array.from({ length: 110 }, (_, n) => addPod(ns, 'big', `big-${n}`, lacking(n))));
    await api.createService(ns, 'big', {
      ports: ports.map(({ name, containerPort }) => ({ name, port: containerPort, targetPort: name })),
    });
    await published(ns, 'big', 110);

    const troupe = await shadow(ns, GRACE_MS);
    for (let n = 0; n < 12; n++) {
      await addPod(ns, 'web', `new-${n}`, { node: nodeOf(n), ready: false });
      await sleep(100);
      await api.setPod(ns, `new-${n}`, { ready: true });
      await api.delete('pods', ns, `old-${n}`, { gracePeriodSeconds: 30 });
      await sleep(100);
      await api.setPod(ns, `old-${n}`, { ready: false });
      await api.delete('pods', ns, `old-${n}`);
    }
    // Once this later difference is reported, every earlier one has had its time.
    await addMirrored(ns, 'last', [subset('10.0.0.1 10.0.0.2 10.0.0.3 10.0.0.4')]);
    await eventually(() => logged(troupe).includes('last mirroring MissingAddress'));
    expect(logged(troupe)).toEqual(['last mirroring MissingAddress']);
    const metrics = await troupe.metrics();
    expect(metrics.sum('troupe_drift')).toBe(1);
    expect(metrics.sum('troupe_stock_lag_seconds_count')).toBeGreaterThan(0);
    await troupe.stop();
  });

  it('reports what the stock controllers get wrong', async () => {
    const ns = await api.createNamespace();
    await api.createNode({ name: 'moving', zone: 'a', ready: false });
    const names = ['moved', 'failed', 'edited', 'frozen', 'unselected', 'blocked'];
    for (const name of names)
      await addPod(ns, name, name, { ready: name !== 'failed', node: name === 'moved' ? 'moving' : 'a' });
    for (const name of names) await api.createService(ns, name);
    for (const name of names) await Promise.all([published(ns, name, 1), listed(ns, name, 1)]);
    await addMirrored(ns, 'unnamed', [subset('10.0.0.1', ':80'), subset('10.0.0.1', ':81')]);
    // The stock slice controller may look once more, a second after its own first write.
    await sleep(2000);

    await api.patch('nodes', '', 'moving', { metadata: { labels: { [ZONE_LABEL]: 'b' } } });
    await api.setPod(ns, 'failed', { phase: 'Failed' });
    await api.patch('endpoints', ns, 'edited', { subsets: [subset('10.9.9.9', 'http:8080')] });
    const [frozen] = await api.slicesOf(ns, 'frozen');
    await api.patch('endpointslices', ns, frozen.metadata.name, { metadata: { labels: { [MANAGED_BY]: 'other' } } });
    await api.patch('services', ns, 'unselected', { spec: { selector: null } });
    await addPod(ns, 'blocked', 'link-local', { ips: ['169.254.0.7'] });
    await addPod(ns, 'blocked', 'good');

    const troupe = await shadow(ns, 1000);
    await eventually(() =>
      expect(logged(troupe)).toEqual(
        expect.arrayContaining([
          'blocked endpoints MissingAddress',
          'blocked endpointslice MissingAddress',
          'edited endpoints DeadAddress',
          'edited endpoints MissingAddress',
          'failed endpoints DeadAddress',
          'failed endpointslice DeadAddress',
          'frozen endpointslice MissingAddress',
          'moved endpointslice WrongZone',
          'unnamed mirroring MissingAddress',
          'unselected endpoints Leftover',
          'unselected endpointslice Leftover',
        ]),
      ),
    );
    await troupe.stop();
  });

  it('does not call a healthy Pod dead while its own watch of Pods is held back', async () => {
    const ns = await api.createNamespace();
    await addPod(ns, 'web', 'old');
    await api.createService(ns, 'web');
    await published(ns, 'web', 1);
    const proxy = await HoldingProxy.start(plane, 'troupe');
    onTestFinished(() => proxy.stop());
    const args = [`--kubeconfig=${proxy.kubeconfig}`, `--namespace=${ns}`, '--drift-grace=1s'];
    const troupe = await (await plane.startTroupe(['run', '--controllers=endpointslice,mirroring', ...args])).ready();
    // The stock mirror keeps 3 of these addresses. That is drift which comes later, and does not rest on Pods.
    const laterDrift = async (name) => {
      await addMirrored(ns, name, [subset('10.0.0.1 10.0.0.2 10.0.0.3 10.0.0.4')]);
      await eventually(() => logged(troupe).includes(`${name} mirroring MissingAddress`));
    };

    const hold = proxy.hold('reply', /\/pods\?.*watch=/);
    await addPod(ns, 'web', 'new');
    await Promise.all([hold.reached, published(ns, 'web', 2)]);
    await laterDrift('during');
    hold.release();
    await laterDrift('after');
    expect(logged(troupe).filter((line) => line.startsWith('web '))).toEqual([]);
    await troupe.stop();
  });

  it('reports drift once when they are stopped, and clears it when they return', async () => {
    const ns = await api.createNamespace();
    for (const name of ['gone', 'unready']) await addPod(ns, 'web', name);
    await api.createService(ns, 'web');
    await addMirrored(ns, 'db', [subset('10.0.0.1')]);
    await Promise.all([published(ns, 'web', 2), listed(ns, 'web', 2), published(ns, 'db', 1)]);
    await stock.stop();
    const troupe = await shadow(ns, 500);

    await api.delete('pods', ns, 'gone');
    await api.setPod(ns, 'unready', { ready: false });
    await addPod(ns, 'web', 'new');
    await api.patch('endpoints', ns, 'db', { subsets: [subset('10.0.0.1', 'a:81')] });
    const kinds = ['DeadAddress', 'MissingAddress', 'WrongCondition'];
    const expected = [
      'db mirroring WrongPort',
      ...['endpoints', 'endpointslice'].flatMap((type) => kinds.map((kind) => `web ${type} ${kind}`)),
    ];
    await eventually(() => expect(logged(troupe)).toEqual(expected));
    const metrics = await troupe.metrics();
    expect([...kinds, 'WrongPort'].map((kind) => metrics.sum('troupe_drift', { kind }))).toEqual([2, 2, 2, 1]);

    await plane.startStock();
    await eventually(() => expect(logged(troupe, 'drift healed')).toEqual(expected));
    expect([logged(troupe), (await troupe.metrics()).sum('troupe_drift')]).toEqual([expected, 0]);
  });

  it('has only read, and was refused nothing', () => {
    const requests = plane.audit().filter(({ user }) => user === SERVICE_ACCOUNT);
    expect(new Set(requests.map(({ verb, code }) => `${verb} ${code}`))).toEqual(new Set(['list 200', 'watch 200']));
  });
});
