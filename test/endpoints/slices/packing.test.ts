import { describe, expect, it } from 'vitest';
import { Rig } from './rig.ts';

/** Full slices are written, then cut down to the given sizes. */
function withSlices(...sizes: number[]): Rig {
  const rig = new Rig();
  rig.setPods(0, 100 * sizes.length);
  rig.sync();
  sizes.forEach((size, index) => rig.setPods(100 * index + size, 100 * (index + 1), null));
  rig.sync();
  return rig;
}

describe.each(['just written', 'settled'])('packing beside slices that are %s', (age) => {
  it.each([
    { from: [95, 95], added: 10, writes: ['create'], to: [10, 95, 95] },
    { from: [60, 90], added: 10, writes: ['update'], to: [60, 100] },
    { from: [60, 90], added: 11, writes: ['update'], to: [71, 90] },
    { from: [1, 1], added: 100, writes: ['create'], to: [1, 1, 100] },
    { from: [50, 70], added: 130, writes: ['create', 'update'], to: [50, 100, 100] },
    { from: [10, 10], added: 0, writes: [], to: [10, 10] },
  ])('turns $from and $added newcomers into $to', ({ from, added, writes, to }) => {
    const rig = withSlices(...from);
    if (age === 'settled') rig.sync();
    rig.setPods(1000, 1000 + added);
    expect([rig.sync(), rig.sizes]).toEqual([writes, to]);
  });
});

it('tops up the slices that are written anyway, the fullest first', () => {
  const rig = withSlices(30, 80, 70);
  for (const id of [0, 100]) rig.setPod(id, { ready: false });
  rig.setPods(1000, 1030);
  expect([rig.sync(), rig.sizes]).toEqual([
    ['update', 'update'],
    [40, 70, 100],
  ]);
});

it('deletes a slice that loses its last endpoint', () => {
  const rig = withSlices(1, 50);
  rig.setPod(0, undefined);
  expect([rig.sync(), rig.sizes]).toEqual([['delete'], [50]]);
});

it('keeps one copy of a duplicate', () => {
  const rig = withSlices(5);
  const [slice] = rig.store.all;
  rig.store.put({ ...slice, metadata: { ...slice!.metadata, name: 'copy' } });
  expect([rig.sync(), rig.sizes]).toEqual([['delete'], [5]]);
});

it('splits a slice that is over a lowered limit, adding before it removes', () => {
  const rig = withSlices(100);
  rig.configure({ limit: 40 });
  expect([rig.sync(), rig.sizes, rig.sync()]).toEqual([['create', 'create', 'update'], [20, 40, 40], []]);
});

it('gives each port set its own slices, and publishes a Pod that has none of the ports', () => {
  const rig = new Rig({ ports: [{ name: 'http', port: 80, targetPort: 'http' }] });
  rig.setPods(0, 2);
  rig.setPod(2, { ports: [{ name: 'http', containerPort: 81 }] });
  rig.setPod(3, { ports: [] });
  rig.sync();
  const groups = rig.store.all.map(({ ports, endpoints }) => [ports.map(({ port }) => port), endpoints.length]);
  expect(groups).toEqual([
    [[8080], 2],
    [[81], 1],
    [[], 1],
  ]);
});

it('does not rewrite a slice for the order of its ports or endpoints', () => {
  const rig = new Rig({
    ports: [
      { name: 'a', port: 1 },
      { name: 'b', port: 2 },
    ],
  });
  rig.setPods(0, 3);
  rig.sync();
  const [slice] = rig.store.all;
  rig.store.put({ ...slice, ports: slice!.ports.toReversed(), endpoints: slice!.endpoints.toReversed() });
  expect(rig.sync()).toEqual([]);
});

it('spends one write on a change of readiness among 250 Pods without ports', () => {
  const rig = new Rig({ headless: true, ports: [] });
  rig.setPods(0, 250);
  rig.sync();
  rig.setPod(3, { ready: false });
  expect([rig.sync(), rig.sync()]).toEqual([['update'], []]);
});

it('deletes the slices of a family that the Service gave up, last', () => {
  const rig = new Rig({ ipFamilies: ['IPv6', 'IPv4'] });
  rig.setPods(0, 2);
  expect(rig.sync()).toEqual(['create', 'create']);
  rig.configure({ ipFamilies: ['IPv4'] });
  rig.setPod(2, {});
  expect([rig.sync(), rig.store.all.map(({ addressType }) => addressType)]).toEqual([['update', 'delete'], ['IPv4']]);
});

it('names the Pods that it leaves out for a fault, and publishes the rest', () => {
  const rig = new Rig();
  rig.setPod(0, {});
  rig.setPod(1, { ips: ['169.254.0.1'] });
  rig.setPod(2, { node: 'absent' });
  rig.setPod(3, { ips: [] });
  const plan = rig.plan();
  expect(plan.refused.map(({ name, reason }) => `${name} ${reason}`)).toEqual(['web-1 InvalidIP', 'web-2 NodeMissing']);
  expect([rig.sync(plan), rig.sizes]).toEqual([['create'], [1]]);
});

it('reports totals that cover the slices it did not visit', () => {
  const rig = withSlices(10, 20, 30);
  rig.sync();
  rig.setPod(0, undefined);
  rig.setPod(1, { ready: false });
  rig.setPods(1000, 1002);
  expect(rig.plan().families).toEqual([
    { family: 'IPv4', endpoints: 61, slices: 3, fewestSlices: 1, added: 2, changed: 1, removed: 1 },
  ]);
});

describe('the placeholder', () => {
  it('stands in for each family without endpoints, and is written once', () => {
    const rig = new Rig({ ipFamilies: ['IPv4', 'IPv6'] });
    expect([rig.sync(), rig.sync()]).toEqual([['create', 'create'], []]);
    expect(rig.store.all).toMatchObject(
      ['IPv4', 'IPv6'].map((addressType) => ({ addressType, ports: [], endpoints: [] })),
    );
  });

  it("shares its name with the first real slice, and other parties' metadata survives both ways", () => {
    const rig = new Rig();
    rig.sync();
    const [slice] = rig.store.all;
    const metadata = { name: slice!.metadata.name, annotations: { theirs: 'x' }, finalizers: ['their/hold'] };
    rig.store.put({ ...slice, metadata: { ...slice!.metadata, ...metadata } });
    rig.setPod(0, {});
    expect([rig.sync(), rig.sizes]).toEqual([['update'], [1]]);
    rig.setPod(0, undefined);
    expect([rig.sync(), rig.store.all]).toMatchObject([['update'], [{ metadata, ports: [], endpoints: [] }]]);
  });

  it('does not linger beside full slices that have no ports either', () => {
    const rig = new Rig({ headless: true, ports: [] });
    rig.sync();
    rig.setPods(0, 200);
    expect([rig.sync(), rig.sizes]).toEqual([
      ['update', 'create'],
      [100, 100],
    ]);
  });

  it('is not taken over from an earlier Service of the same name', () => {
    const rig = new Rig();
    rig.sync();
    rig.configure({ uid: 'again' });
    expect(rig.sync()).toEqual(['create', 'delete']);
    expect(rig.store.all).toMatchObject([{ metadata: { ownerReferences: [{ uid: 'again' }] } }]);
  });
});

describe('metadata', () => {
  const OURS = {
    'kubernetes.io/service-name': 'web',
    'endpointslice.kubernetes.io/managed-by': 'endpointslice-controller.k8s.io',
  };
  const HEADLESS = 'service.kubernetes.io/headless';

  it("has the Service's labels but for the reserved ones, and none of its annotations", () => {
    const labels = { constructor: 'x', 'kubernetes.io/service-name': 'other', [HEADLESS]: '' };
    const [slice] = new Rig({ labels, annotations: { a: 'b' } }).plan().changeset.create;
    expect(slice?.metadata).toEqual({
      generateName: 'web-',
      namespace: 'default',
      labels: { constructor: 'x', ...OURS },
      ownerReferences: [
        { apiVersion: 'v1', kind: 'Service', name: 'web', uid: 'uid-web', controller: true, blockOwnerDeletion: true },
      ],
    });
  });

  it.each([{ [HEADLESS]: '', foreign: 'x' }, {}])('is repaired when the labels become %o', (labels) => {
    const rig = new Rig({ headless: true });
    rig.setPod(0, {});
    rig.sync();
    const [slice] = rig.store.all;
    rig.store.put({ ...slice, metadata: { ...slice!.metadata, labels: { ...OURS, ...labels } } });
    expect([rig.sync(), rig.store.all[0]?.metadata.labels]).toEqual([['update'], { ...OURS, [HEADLESS]: '' }]);
  });

  it('gains or loses the trigger time with a write, which the time never causes', () => {
    const rig = new Rig();
    const annotations = () => rig.store.all[0]?.metadata.annotations;
    rig.sync(rig.plan('2025-01-01T00:00:00Z'));
    expect(rig.sync(rig.plan('2026-01-01T00:00:00Z'))).toEqual([]);
    expect(annotations()).toEqual({ 'endpoints.kubernetes.io/last-change-trigger-time': '2025-01-01T00:00:00Z' });
    rig.setPod(0, {});
    expect([rig.sync(), annotations()]).toEqual([['update'], undefined]);
  });
});
