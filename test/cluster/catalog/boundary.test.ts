import { afterAll, afterEach, beforeAll, expect, it } from 'vitest';
import { describeCluster, eventually, startControlPlane, Troupe } from '../control-plane.ts';
import { API, createIn, installCrds } from './install.ts';

// No Workload here has a check or a DNS name, so nothing is dialled.
const RUN = ['run', '--mode=alongside', '--leader-elect=false'];
const ALLOW = '--allow-cidr=192.0.2.0/24';
const SERVICE = { workloads: { prefixes: ['vm-'] }, ports: [{ targetPort: 'http', virtualPort: 80 }] };
const vm = (...hosts) => ({ addresses: hosts.map((host) => ({ host })), ports: { http: { port: 8080 } } });

describeCluster("the catalog's limits", () => {
  let plane;
  let api;
  const running = [];
  beforeAll(async () => {
    plane = await startControlPlane({ audit: true });
    api = plane.api;
    await installCrds(plane);
  });
  afterEach(() => Promise.all(running.splice(0).map((troupe) => troupe.stop())));
  afterAll(() => plane?.stop());

  const start = async (...args) => running[running.push(await plane.startTroupe(args)) - 1];
  const readyz = (troupe) => fetch(`${troupe.url}/readyz`).then(async (answer) => [answer.status, await answer.text()]);
  const published = async (ns) =>
    (await api.slicesOf(ns, 'web')).flatMap(({ endpoints }) => (endpoints ?? []).map(({ addresses }) => addresses[0]));
  const shows = (ns, ...ips) => eventually(async () => expect(new Set(await published(ns))).toEqual(new Set(ips)));
  const warnings = async (ns) =>
    (await api.list('events', ns)).map(({ type, reason, message }) => `${type} ${reason}: ${message}`);
  const condition = async (plural, ns, name, type) =>
    (await api.get(`${API}/${plural}`, ns, name)).status.conditions.find((each) => each.type === type);
  async function json(...args) {
    const program = new Troupe([...args, '--controllers=catalog', '--kubeconfig', plane.kubeconfig, '-o', 'json']);
    expect(await program.exited).toBe(0);
    return JSON.parse(program.stdout);
  }
  async function populate(...hosts) {
    const ns = await api.createNamespace();
    await createIn(plane, ns)('Workload', 'vm-1', vm(...hosts));
    await createIn(plane, ns)('CatalogService', 'web', SERVICE);
    return ns;
  }

  it('without --allow-cidr, observers go by the stored conditions, and a writer is unready and writes nothing', async () => {
    const ns = await populate('192.0.2.1', ...[1, 2, 3, 4].map((n) => `203.0.113.${n}`), '2001:DB8::1');
    const first = await start(...RUN, ALLOW);
    await shows(ns, '192.0.2.1');
    await eventually(async () => expect(await json('plan')).toEqual({ create: [], update: [], delete: [] }));
    await first.stop();
    expect((await json('explain', `${ns}/web`)).pods).toMatchObject([
      { published: true, ready: true, message: expect.stringContaining('203.0.113.4 is outside --allow-cidr') },
    ]);
    await (await start('run', '--mode=shadow')).ready();

    const writes = () => plane.writesBy('troupe').filter(({ namespace }) => namespace === ns).length;
    const before = writes();
    const bare = await start(...RUN);
    await bare.until(async () => expect(await readyz(bare)).toEqual([503, expect.stringContaining('--allow-cidr')]));
    // The other types go on, which also shows that the catalog has had its chance.
    const other = await api.createNamespace();
    const metadata = { name: 'web', annotations: { 'kube-troupe.dev/selector': 'app=web' } };
    await api.create('services', other, { metadata, spec: { ports: [{ port: 80 }] } });
    await eventually(async () => expect(await api.slicesOf(other, 'web')).not.toEqual([]));
    expect([await published(ns), writes(), bare.stderr]).toEqual([
      ['192.0.2.1'],
      before,
      expect.stringContaining('--allow-cidr'),
    ]);
  });

  it('a narrower range withdraws, with a Warning', async () => {
    const ns = await populate('192.0.2.1', '192.0.2.200');
    const wide = await start(...RUN, ALLOW);
    await shows(ns, '192.0.2.1', '192.0.2.200');
    await wide.stop();
    await start(...RUN, '--allow-cidr=192.0.2.0/25');
    await shows(ns, '192.0.2.1');
    await eventually(async () =>
      expect(await warnings(ns)).toEqual(['Warning AddressWithdrawn: vm-1: 192.0.2.200 is outside --allow-cidr']),
    );
  });

  it("refuses a Node and another namespace's Pod while they have the address, unless a range is that address", async () => {
    const [own, foreign, node, excepted, later] = [11, 12, 13, 14, 15].map((n) => `192.0.2.${n}`);
    const other = await api.createNamespace();
    const addresses = [node, excepted].map((address) => ({ type: 'InternalIP', address }));
    await api.create('nodes', '', { metadata: { name: 'n1' }, status: { addresses } });
    await api.createPod(other, { name: 'secret', ips: [foreign] });
    const ns = await populate(own, foreign, node, excepted, later);
    await api.createPod(ns, { name: 'own', ips: [own] });
    await start(...RUN, ALLOW, `--allow-cidr=${excepted}/32`);
    await shows(ns, own, excepted, later);
    const message = `${foreign} is the address of a Pod in another namespace; ${node} is the address of a Node`;
    await eventually(async () =>
      expect(await condition('workloads', ns, 'vm-1', 'AddressesAccepted')).toMatchObject({ status: 'False', message }),
    );
    expect((await json('explain', `${ns}/web`, ALLOW)).pods[0].message).toContain(message);
    await api.createPod(other, { name: 'later', ips: [later] });
    await api.delete('pods', other, 'secret');
    await shows(ns, own, excepted, foreign);
  });

  it('keeps a hand-written ServiceEndpoints when its service gets a selector, and reports the clash', async () => {
    const ns = await api.createNamespace();
    const create = createIn(plane, ns);
    const { spec } = await create('ServiceEndpoints', 'web', { endpoints: [vm('192.0.2.21')] });
    await create('Workload', 'vm-1', vm('192.0.2.22'));
    await create('CatalogService', 'web', { ports: [{ ...SERVICE.ports[0], protocol: 'HTTP2' }] });
    await start(...RUN, ALLOW);
    await shows(ns, '192.0.2.21');
    const ports = [(await api.get('services', ns, 'web')).spec, ...(await api.slicesOf(ns, 'web'))];
    expect(ports.map((each) => each.ports[0].appProtocol)).toEqual(['kubernetes.io/h2c', 'kubernetes.io/h2c']);

    const select = (workloads) => api.patch(`${API}/catalogservices`, ns, 'web', { spec: { workloads } });
    await select(SERVICE.workloads);
    await shows(ns, '192.0.2.22');
    await eventually(async () => {
      expect(await condition('catalogservices', ns, 'web', 'EndpointsManaged')).toMatchObject({ reason: 'NameClash' });
      expect(await warnings(ns)).toEqual([expect.stringContaining('Warning NameClash')]);
    });
    expect((await api.get(`${API}/serviceendpoints`, ns, 'web')).spec).toEqual(spec);
    await select(null);
    await shows(ns, '192.0.2.21');
  });

  it('is unready while one CRD is missing, and names it', async () => {
    await plane.kubectl('delete', 'crd', 'healthstatuses.catalog.kube-troupe.dev');
    const troupe = await start(...RUN, ALLOW);
    await troupe.until(async () => {
      expect(await readyz(troupe)).toEqual([
        503,
        expect.stringMatching(/catalog waits for healthstatuses\S+ \(404\)$/m),
      ]);
      expect(troupe.stderr).toContain('healthstatuses');
    });
    await installCrds(plane);
    await troupe.ready();
  });
});
