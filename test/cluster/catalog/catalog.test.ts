import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { describeCluster, eventually, startControlPlane, Troupe } from '../control-plane.ts';
import { leastRights } from '../harness/least-rights.ts';
import { API, createIn, installCrds } from './install.ts';

const EXAMPLE = /```yaml\n(.*?)```/s.exec(
  readFileSync(new URL('../../../docs/catalog.md', import.meta.url), 'utf8'),
)[1];
const ALLOW = '--allow-cidr=192.0.2.0/24';

describeCluster('the catalog', () => {
  let plane;
  let troupe;
  let flags;
  beforeAll(async () => {
    plane = await startControlPlane();
    flags = await leastRights(plane, ['--mode=alongside', '--leader-elect=false', '--controllers=catalog']);
  });
  afterAll(() => plane?.stop());

  const ready = async (ns) =>
    (await plane.api.slicesOf(ns, 'db'))
      .flatMap(({ endpoints }) => endpoints)
      .map(({ addresses, conditions }) => `${addresses} ${conditions.ready}`);
  async function json(...args) {
    const program = new Troupe([...args, '-o', 'json']);
    expect([await program.exited, program.stderr]).toEqual([0, expect.any(String)]);
    return JSON.parse(program.stdout);
  }

  it('waits quietly until its CRDs exist, even without rights to them', async () => {
    const narrow = plane.kubeconfigFor('alice');
    await plane.kubectl('create', 'clusterrole', 'narrow', '--verb=list,watch', '--resource=services,endpointslices');
    await plane.kubectl('create', 'clusterrolebinding', 'narrow', '--clusterrole=narrow', '--user=alice');
    const reader = await (await plane.startTroupe(['run', '--controllers=catalog', '--kubeconfig', narrow])).ready();
    await reader.stop();
    troupe = await (await plane.startTroupe(['run', ALLOW, ...flags])).ready();
    expect([...reader.logs, ...troupe.logs].filter(({ level }) => ['warn', 'error'].includes(level))).toEqual([]);
    await installCrds(plane);
  });

  it("publishes the manual's example, explains it, and then has nothing to plan", async () => {
    const { api } = plane;
    const ns = await api.createNamespace();
    await plane.kubectl('apply', '-n', ns, '-f', '-', { input: EXAMPLE });
    await eventually(async () => expect(await ready(ns)).toEqual(['192.0.2.10 false']));
    expect((await api.get('services', ns, 'db')).spec.ports).toMatchObject([
      { name: 'sql', port: 5432, protocol: 'TCP' },
    ]);
    const { pods } = await json('explain', `${ns}/db`, '--kubeconfig', plane.kubeconfig);
    expect(pods).toEqual([
      {
        name: 'db-1',
        published: true,
        ready: false,
        reason: 'Critical',
        message: expect.stringContaining('db-1-disk'),
      },
    ]);
    await api.patch(`${API}/healthstatuses`, ns, 'db-1-disk', { spec: { status: 'Warning' } });
    await eventually(async () => expect(await ready(ns)).toEqual(['192.0.2.10 true']));
    await createIn(plane, ns)('CatalogNode', 'vm', { addresses: [{ host: 'vm.example.com' }] });
    await eventually(async () => {
      const table = await plane.kubectl('get', 'catalog', '-n', ns);
      for (const row of [
        /db +True +ServiceOwned/,
        /db-1 +Warning +192.0.2.10 +Accepted/,
        /vm +Passing/,
        /db +1 +1 +false/,
      ])
        expect(table).toMatch(row);
    });
    // The table does not show every status, and some may yet be on their way.
    await eventually(async () => {
      expect(await json('plan', '--controllers=catalog', '--kubeconfig', plane.kubeconfig)).toEqual({
        create: [],
        update: [],
        delete: [],
      });
    });
    // kubectl creates the Workload before its report, so the Service may serve for a moment, and then be down.
    const faults = troupe.logs.filter(({ level, msg }) => ['warn', 'error'].includes(level) && msg !== 'service down');
    expect(faults).toEqual([]);
  });

  it('publishes hand-written endpoints, and refuses the Service range', async () => {
    const ns = await plane.api.createNamespace();
    const create = createIn(plane, ns);
    const endpoints = ['192.0.2.20', '10.96.0.1'].map((host) => ({
      addresses: [{ host }],
      ports: { sql: { port: 1 } },
    }));
    await create('ServiceEndpoints', 'db', { endpoints });
    await create('CatalogService', 'db', { ports: [{ targetPort: 'sql' }, { targetPort: 'admin', virtualPort: 0 }] });
    await eventually(async () => expect(await ready(ns)).toEqual(['192.0.2.20 true']));
    expect((await plane.api.get('services', ns, 'db')).spec.clusterIP).toBe('None');
    const hasRanges = (await plane.kubectl('api-resources')).includes('servicecidrs');
    await eventually(async () => {
      const { status } = await plane.api.get(`${API}/catalogservices`, ns, 'db');
      expect(JSON.stringify(status)).toContain(hasRanges ? 'Service range' : 'outside --allow-cidr');
    });
  });

  const valid = { addresses: [{ host: '192.0.2.1' }], ports: { sql: { port: 1 } } };
  it('the server accepts every form of host', async () => {
    const addresses = ['192.0.2.255', '2001:DB8::1', 'unix:///run/db.sock'].map((host) => ({ host }));
    const created = await createIn(plane, 'default')('Workload', 'good', { ...valid, addresses });
    expect(created.spec.addresses).toEqual(addresses);
  });

  const target = { targetRef: { kind: 'Workload', name: 'a' }, type: 'disk' };
  it.each([
    ['CatalogService', { ports: [1, 1].map((virtualPort) => ({ targetPort: 'a', virtualPort })) }, 'spec.ports'],
    ['CatalogService', { ports: [{ targetPort: '80' }] }, 'spec.ports[0].targetPort'],
    ['CatalogService', { ports: [{ targetPort: 'a--b' }] }, 'spec.ports[0].targetPort'],
    ['CatalogService', { ports: [{ targetPort: 'a', protocol: 'UDP' }] }, 'spec.ports[0].protocol'],
    ['CatalogService', { workloads: { names: [''] } }, 'spec.workloads.names[0]'],
    ['CatalogService', { workloads: { selector: { matchLabels: { a: 'b' } } } }, 'spec.workloads.selector'],
    ['Workload', { ...valid, addresses: [] }, 'spec.addresses'],
    ['Workload', { ...valid, addresses: [{ host: '192.0.2.300' }] }, 'spec.addresses[0].host'],
    ['Workload', { ...valid, addresses: [{ host: 'DB.example.com.' }] }, 'spec.addresses[0].host'],
    ['Workload', { ...valid, addresses: [{ host: 'a', ports: ['none'] }] }, 'spec.addresses'],
    ['Workload', { addresses: [{ host: 'unix:///s' }], ports: { a: { port: 1 }, b: { port: 2 } } }, 'spec.addresses'],
    ['Workload', { ...valid, addresses: [{ host: '2001:db8::1::2' }] }, 'spec.addresses[0].host'],
    ['Workload', { ...valid, addresses: [{ host: 'db:5432' }] }, 'spec.addresses[0].host'],
    ['Workload', { ...valid, ports: {} }, 'spec.ports'],
    ['Workload', { ...valid, ports: { Bad: { port: 1 } } }, 'spec.ports'],
    ['Workload', { ...valid, ports: { sql: { port: 0 } } }, 'spec.ports.sql.port'],
    ['Workload', { ...valid, locality: { zone: 'a' } }, 'spec.locality.region'],
    ['Workload', { ...valid, checks: [{}] }, 'spec.checks[0]'],
    ['Workload', { ...valid, checks: [{ tcpSocket: { port: 'none' } }] }, 'spec.checks'],
    ['Workload', { ...valid, checks: [{ httpGet: { port: 1, path: 'http://a/' } }] }, 'spec.checks[0].httpGet.path'],
    ['CatalogNode', { addresses: [{ host: 'unix:///s' }] }, 'spec.addresses[0].host'],
    ['HealthStatus', { ...target, status: 'Any' }, 'spec.status'],
    ['ServiceEndpoints', { endpoints: [{ addresses: [] }] }, 'spec.endpoints[0].ports'],
  ])('the server refuses the %s %j, naming %s', async (kind, spec, field) => {
    const refusal = await createIn(plane, 'default')(kind, 'bad', spec).catch((error) => JSON.parse(error.body));
    expect(refusal.details?.causes.map((cause) => cause.field)).toContain(field);
  });
});
