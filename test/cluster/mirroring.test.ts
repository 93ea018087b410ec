import { afterAll, beforeAll, expect, it } from 'vitest';
import { layoutOf, subset } from '../actors/mirroring/rig.ts';
import { type ControlPlane, describeCluster, eventually, startControlPlane, type Troupe } from './control-plane.ts';
import { leastRights, SERVICE_ACCOUNT } from './harness/least-rights.ts';

describeCluster('mirroring on a real API server', () => {
  let plane: ControlPlane;
  let troupe: Troupe;
  let flags: string[];
  const start = async () => (troupe = await (await plane.startTroupe(['run', ...flags])).ready());

  beforeAll(async () => {
    plane = await startControlPlane({ audit: true, admissionPlugins: ['OwnerReferencesPermissionEnforcement'] });
    flags = await leastRights(plane, ['--mode=replace', '--leader-elect=false', '--controllers=mirroring']);
    await start();
  });
  afterAll(() => plane?.stop());

  /** A Service `db` without a selector, in a namespace of its own. */
  async function database(subsets) {
    const { api } = plane;
    const ns = await api.createNamespace();
    await api.createService(ns, 'db', { selector: undefined });
    await api.create('endpoints', ns, { metadata: { name: 'db' }, subsets });
    const slices = () => api.slicesOf(ns, 'db');
    return {
      ns,
      slices,
      set: (next) => api.patch('endpoints', ns, 'db', { subsets: next }),
      shows: (...layout) => eventually(async () => expect(layoutOf(await slices())).toEqual(layout)),
      writes: () =>
        plane
          .audit()
          .filter(
            ({ user, namespace, verb }) =>
              user === SERVICE_ACCOUNT && namespace === ns && !['get', 'list'].includes(verb),
          )
          .map(({ verb, code }) => `${verb} ${code}`),
    };
  }

  it('a second family on a new port costs one update and one create', async () => {
    const db = await database([subset('fd00::1', 'a:1')]);
    await db.shows('a:1 -> fd00::1');
    await db.set([subset('10.0.0.1 fd00::1', 'a:2')]);
    await db.shows('a:2 -> 10.0.0.1', 'a:2 -> fd00::1');
    await eventually(() => expect(db.writes().sort()).toEqual(['create 201', 'create 201', 'update 200']));
  });

  const twin = { addresses: [{ ip: '10.0.0.1' }], ports: [{ name: 'a', port: 80, appProtocol: 'http' }] };
  it.each([
    [
      'two unnamed ports',
      [subset('10.0.0.1', ':80'), subset('10.0.0.1', ':81')],
      [':80 -> 10.0.0.1', ':81 -> 10.0.0.1'],
    ],
    ['two ports of one name', [subset('10.0.0.1', 'a:80 a:81')], ['a:80 -> 10.0.0.1', 'a:81 -> 10.0.0.1']],
    ['twin subsets with an appProtocol', [twin, twin], ['a:80 -> 10.0.0.1']],
    ['no port', [subset('10.0.0.1', '')], ['-> 10.0.0.1']],
    [
      'odd spellings',
      [subset('010.0.0.7 ::ffff:10.0.0.8 FD00:0::1')],
      ['a:80 -> 10.0.0.7 10.0.0.8', 'a:80 -> fd00::1'],
    ],
  ])('an Endpoints object with %s is mirrored at the first try', async (_, subsets, layout) => {
    const db = await database(subsets);
    await db.shows(...layout);
    await eventually(() => expect(db.writes()).toEqual(layout.map(() => 'create 201')));
  });

  it('addresses past 1,000 spill into a second slice', async () => {
    const ips = Array.from({ length: 1200 }, (_, n) => `10.0.${n >> 8}.${n & 255}`);
    const db = await database([subset(`${ips.join(' ')} fd00::1`)]);
    const sizes = async () => (await db.slices()).map(({ endpoints }) => endpoints.length).sort((a, b) => a - b);
    await eventually(async () => expect(await sizes()).toEqual([1, 200, 1000]));
  });

  it("an update keeps another party's finalizer, and a relabelled slice does not stop the mirror", async () => {
    const db = await database([subset('10.0.0.1')]);
    await db.shows('a:80 -> 10.0.0.1');
    const [{ metadata }] = await db.slices();
    const edit = (patch) => plane.api.patch('endpointslices', db.ns, metadata.name, { metadata: patch });
    await edit({ finalizers: ['example.com/hold'] });
    await db.set([subset('10.0.0.2')]);
    await db.shows('a:80 -> 10.0.0.2');
    expect(await db.slices()).toMatchObject([{ metadata: { finalizers: ['example.com/hold'] } }]);
    await edit({ labels: { 'endpointslice.kubernetes.io/managed-by': 'other' } });
    await db.set([subset('10.0.0.3')]);
    await db.shows('a:80 -> 10.0.0.2', 'a:80 -> 10.0.0.3');
  });

  it('a restart writes only for the Endpoints object that was made again meanwhile, which then owns the mirror', async () => {
    const db = await database([subset('10.0.0.1')]);
    await db.shows('a:80 -> 10.0.0.1');
    await troupe.stop();
    await plane.api.delete('endpoints', db.ns, 'db');
    const again = await plane.api.create('endpoints', db.ns, {
      metadata: { name: 'db' },
      subsets: [subset('10.0.0.1')],
    });
    await start();
    const owners = async () => (await db.slices()).map(({ metadata }) => metadata.ownerReferences[0].uid);
    await eventually(async () => expect(await owners()).toEqual([again.metadata.uid]));
    const metrics = await eventually(async () => {
      const scrape = await troupe.metrics();
      expect(scrape.sum('troupe_actors', { state: 'idle' })).toBe(scrape.sum('troupe_actors'));
      return scrape;
    });
    const changes = ['create', 'update', 'delete'].map((operation) =>
      metrics.sum('endpoint_slice_mirroring_controller_changes', { operation }),
    );
    expect([changes, metrics.sum('troupe_writes_total')]).toEqual([[1, 0, 1], 2]);
  });
});
