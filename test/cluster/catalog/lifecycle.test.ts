import { afterAll, beforeAll, expect, it } from 'vitest';
import { describeCluster, eventually, startControlPlane } from '../control-plane.ts';
import { API, createIn, installCrds } from './install.ts';

// No Workload here has a check or a DNS name, so nothing is dialled.
const RUN = ['run', '--mode=alongside', '--controllers=catalog', '--allow-cidr=192.0.2.0/24'];
const SERVICE = { workloads: { prefixes: ['vm-'] }, ports: [{ targetPort: 'http', virtualPort: 80 }] };
const vm = (n) => ({ addresses: [{ host: `192.0.2.${n}` }], ports: { http: { port: 8080 } } });

describeCluster('the catalog beside the stock controllers', () => {
  let plane;
  let api;
  let troupe;
  beforeAll(async () => {
    plane = await startControlPlane({ audit: true });
    api = plane.api;
    await installCrds(plane);
    await api.createNode({ name: 'n1', zone: 'a' });
    await plane.startStock();
    troupe = await (await plane.startTroupe(RUN)).ready();
  });
  afterAll(() => plane?.stop());

  const published = async (ns) =>
    (await api.slicesOf(ns, 'web'))
      .flatMap(({ endpoints, ports }) => (endpoints ?? []).map(({ addresses }) => `${addresses} "${ports[0].name}"`))
      .sort((a, b) => a.localeCompare(b));
  const shows = (ns, ...endpoints) => eventually(async () => expect(await published(ns)).toEqual(endpoints));

  it("joins a Service only while it is annotated, under that Service's port name, and leaves it as it was", async () => {
    const ns = await api.createNamespace();
    const create = createIn(plane, ns);
    const join = (value) =>
      api.patch('services', ns, 'web', { metadata: { annotations: { 'kube-troupe.dev/catalog': value } } });
    await api.createService(ns, 'web', { ports: [{ port: 80, targetPort: 8080 }] });
    await api.createPod(ns, { name: 'web-1', labels: { app: 'web' }, node: 'n1', ips: ['10.0.0.1'] });
    await create('Workload', 'vm-1', vm(1));
    await create('CatalogService', 'web', SERVICE);
    await eventually(async () =>
      expect(JSON.stringify(await api.get(`${API}/catalogservices`, ns, 'web'))).toContain('NameClash'),
    );
    await shows(ns, '10.0.0.1 ""');
    await join('true');
    await shows(ns, '10.0.0.1 ""', '192.0.2.1 ""');
    await join(null);
    await shows(ns, '10.0.0.1 ""');
    const writes = plane.writesBy('troupe').filter(({ namespace }) => namespace === ns);
    const resources = writes.map(({ resource }) => resource);
    expect([resources.includes('endpointslices'), resources.includes('services')]).toEqual([true, false]);
  });

  it('hands over to a second replica, which rewrites nothing', async () => {
    const ns = await api.createNamespace();
    const create = createIn(plane, ns);
    await create('Workload', 'vm-1', vm(1));
    await create('CatalogService', 'web', SERVICE);
    await shows(ns, '192.0.2.1 "http"');
    await eventually(async () => expect((await api.get(`${API}/catalogservices`, ns, 'web')).status).toBeDefined());
    const second = await (await plane.startTroupe(RUN)).ready();
    const versions = () =>
      plane.kubectl(
        'get',
        'catalogservices,workloads,serviceendpoints,services,endpointslices',
        '-n',
        ns,
        '-o',
        'custom-columns=:.metadata.resourceVersion',
      );
    const before = await versions();
    await troupe.stop();
    troupe = second;
    const other = await api.createNamespace();
    await createIn(plane, other)('CatalogService', 'web', SERVICE);
    await eventually(() => api.get('services', other, 'web'));
    expect(await versions()).toBe(before);
  });

  it('stays ready while its CRDs are gone, and resumes when they are back', async () => {
    const ns = await api.createNamespace();
    const create = createIn(plane, ns);
    await create('Workload', 'vm-1', vm(1));
    await create('CatalogService', 'web', SERVICE);
    await shows(ns, '192.0.2.1 "http"');
    await plane.kubectl('delete', 'crd', '--all');
    await eventually(() => expect(troupe.stderr).toContain('cannot watch workloads'));
    await troupe.ready();
    await installCrds(plane);
    await create('Workload', 'vm-2', vm(2));
    await create('CatalogService', 'web', SERVICE);
    await shows(ns, '192.0.2.2 "http"');
  });
});
