import { expect, test } from 'vitest';
import { aService } from '../../../src/testing.ts';
import { startCatalog } from './rig.ts';

test('Workloads are chosen by name and prefix in one namespace, then by label', async () => {
  const { bed, cluster, service, workload, listing } = startCatalog();
  const selector = { matchExpressions: [{ key: 'tier', operator: 'NotIn', values: ['test'] }] };
  service({ workloads: { prefixes: ['db-', 'db-1'], names: ['legacy', 'later'], selector } });
  ['db-1', 'legacy', 'legacy-2', 'db'].forEach((name, n) => workload(name, `192.0.2.${n + 1}`));
  workload('db-test', '192.0.2.8', {}, { labels: { tier: 'test' } });
  workload('db-2', '192.0.2.9', {}, { namespace: 'other' });
  const names = () => listing().endpoints.map(({ targetRef }) => targetRef.name);
  await bed.settle();
  expect(names()).toEqual(['db-1', 'legacy']);
  workload('later', '192.0.2.10');
  cluster.delete('Workload', 'default', 'db-1');
  await bed.settle();
  expect(names()).toEqual(['later', 'legacy']);
  await bed.restart();
  expect(await bed.settle()).toEqual([]);
});

test('a service still follows a prefix after another that shared it has gone', async () => {
  const { bed, cluster, service, workload, published } = startCatalog();
  service();
  service({}, 'twin');
  await bed.settle();
  cluster.delete('CatalogService', 'default', 'twin');
  workload('db-1', '192.0.2.1');
  await bed.settle();
  expect(published()).toEqual(['192.0.2.1']);
});

const LEVELS = ['Passing', 'Warning', 'Critical', 'Maintenance'];
test.each([
  ...LEVELS.flatMap((own, a) => LEVELS.map((node, b) => [own, node, LEVELS[Math.max(a, b)]])),
  ['Warning', 'missing', 'Critical'],
])('a %s Workload on a %s node is %s', async (own, node, health) => {
  const { bed, cluster, apply, service, workload, report, ready, published, listing } = startCatalog();
  service();
  workload('db-1', '192.0.2.1', { nodeName: 'vm' });
  apply('CatalogNode', 'vm', {});
  await bed.settle();
  report('a', 'Workload', 'db-1', own);
  report('b', 'Workload', 'db-1', 'Passing');
  if (node === 'missing') cluster.delete('CatalogNode', 'default', 'vm');
  else report('c', 'CatalogNode', 'vm', node);
  await bed.settle();
  expect([cluster.get('Workload', 'default', 'db-1').status.health, listing().endpoints[0].healthStatus]).toEqual([
    health,
    health,
  ]);
  expect(cluster.get('CatalogNode', 'default', 'vm')?.status.health ?? 'missing').toBe(node);
  expect([published().length, ready().length]).toEqual([1, LEVELS.indexOf(health) < 2 ? 1 : 0]);
});

test('a new Workload is never published with a health that it does not have', async () => {
  const { bed, cluster, service, workload } = startCatalog();
  service();
  await bed.settle();
  const seen = [];
  cluster.onChange((_, after) => after?.kind === 'EndpointSlice' && seen.push(after.endpoints[0].conditions.ready));
  workload('db-1', '192.0.2.1');
  await bed.settle();
  expect(seen).toEqual([true]);
});

test('ports are matched by name and protocol, and a mismatch shows in a condition', async () => {
  const { bed, cluster, service, apply, listing, condition } = startCatalog();
  service({
    ports: [
      { targetPort: 'http', protocol: 'HTTP', virtualPort: 80 },
      { targetPort: 'grpc', protocol: 'GRPC' },
    ],
  });
  apply('Workload', 'db-1', {
    addresses: [{ host: '192.0.2.1' }, { host: '192.0.2.2', ports: ['admin'] }],
    ports: { http: { port: 8080 }, grpc: { port: 9090, protocol: 'TCP' }, admin: { port: 9000, protocol: 'HTTP' } },
    locality: { region: 'r', zone: 'z' },
  });
  await bed.settle();
  const [{ addresses, ports }] = listing().endpoints;
  expect([addresses, ports]).toEqual([
    [{ host: '192.0.2.1', ports: ['http'] }],
    { http: { port: 8080, protocol: 'HTTP' } },
  ]);
  expect(cluster.list('EndpointSlice')).toMatchObject([
    {
      ports: [{ name: 'http', port: 8080, protocol: 'TCP', appProtocol: 'http' }],
      endpoints: [{ addresses: ['192.0.2.1'], zone: 'z' }],
    },
  ]);
  expect(condition('CatalogService', 'db', 'PortsMatched')).toMatchObject({
    status: 'False',
    reason: 'ProtocolMismatch',
  });
});

test('a repeated target gets its number, and without any virtual port the Service becomes headless', async () => {
  const { bed, cluster, service, workload } = startCatalog();
  const spec = () => cluster.get('Service', 'default', 'db').spec;
  const names = ({ ports }) => ports.map(({ name }) => name);
  service({ ports: [5432, 6432, 0, 0].map((virtualPort) => ({ targetPort: 'sql', virtualPort })) });
  workload('db-1', '192.0.2.1');
  await bed.settle();
  expect([names(spec()), names(cluster.list('EndpointSlice')[0])]).toEqual([
    ['sql-5432', 'sql-6432'],
    ['sql-5432', 'sql-6432', 'sql'],
  ]);
  service({ ports: [{ targetPort: 'sql' }] });
  await bed.settle();
  expect(spec().clusterIP).toBe('None');
  expect(cluster.list('EndpointSlice')).toMatchObject([
    { metadata: { labels: { 'service.kubernetes.io/headless': '' } }, endpoints: [{ hostname: 'db-1' }] },
  ]);
});

test("someone else's Service is joined only while it has the annotation", async () => {
  const { bed, cluster, service, workload, condition } = startCatalog();
  const theirs = cluster.create(aService('db', { ports: [{ port: 5432 }] }));
  const annotate = (value) => {
    cluster.patch('Service', 'default', 'db', { metadata: { annotations: { 'kube-troupe.dev/catalog': value } } });
    return bed.settle();
  };
  const state = () => [
    condition('CatalogService', 'db', 'Published').reason,
    ...cluster.list('EndpointSlice').map(({ ports }) => ports[0].name),
  ];
  service();
  workload('db-1', '192.0.2.1');
  expect((await bed.settle()).filter(({ kind }) => kind === 'EndpointSlice' || kind === 'Service')).toEqual([]);
  expect(state()).toEqual(['NameClash']);
  await annotate('true');
  expect(state()).toEqual(['ServiceJoined', '']);
  await annotate(null);
  expect(state()).toEqual(['NameClash']);
  cluster.delete('CatalogService', 'default', 'db');
  await bed.settle();
  expect(cluster.get('Service', 'default', 'db').spec).toEqual(theirs.spec);
});

test('hand-written endpoints are published, and are kept through a selector, which is a clash', async () => {
  const { bed, service, apply, cluster, workload, network, ready, published, listing, condition } = startCatalog();
  const ports = { sql: { port: 5432 } };
  const hosts = [['192.0.2.1'], ['192.0.2.2', 'Critical'], ['db.example.com'], ['127.0.0.1']];
  const spec = { endpoints: hosts.map(([host, healthStatus]) => ({ addresses: [{ host }], ports, healthStatus })) };
  network.names.set('db.example.com', ['192.0.2.3']);
  apply('ServiceEndpoints', 'db', spec);
  service({ workloads: undefined });
  await bed.settle();
  expect([ready(), published().length, listing()]).toEqual([['192.0.2.1', '192.0.2.3'], 3, spec]);
  service();
  workload('db-1', '192.0.2.9');
  await bed.settle();
  const management = () => condition('CatalogService', 'db', 'EndpointsManaged').reason;
  expect([published(), listing(), management()]).toEqual([['192.0.2.9'], spec, 'NameClash']);
  cluster.delete('ServiceEndpoints', 'default', 'db');
  await bed.settle();
  expect([listing().total, management()]).toEqual([1, 'SelectorFound']);
  service({ workloads: {} });
  await bed.settle();
  expect(listing()).toBeUndefined();
});

test('ServiceEndpoints says when it is cut, the slices are complete, and a health change rewrites one of them', async () => {
  const { bed, service, workload, report, published, listing } = startCatalog({ allowCidrs: ['198.18.0.0/15'] });
  service();
  for (let n = 0; n < 260; n++) workload(`db-${n}`, `198.18.${n >> 7}.${n & 127}`);
  await bed.settle();
  expect([listing().endpoints.length, listing().total, listing().truncated, published().length]).toEqual([
    250,
    260,
    true,
    260,
  ]);
  await bed.advance(1000);
  report('disk', 'Workload', 'db-7', 'Critical');
  expect((await bed.settle()).map(({ kind }) => kind).sort()).toEqual([
    'EndpointSlice',
    'ServiceEndpoints',
    'Workload',
  ]);
});

test('once all is deleted, no actor, index entry, probe or timer remains', async () => {
  const { bed, cluster, service, workload, network } = startCatalog();
  await bed.clock.advance(2000);
  const idle = bed.clock.pendingTimers;
  network.names.set('db.example.com', ['192.0.2.3']);
  service();
  workload('db-1', 'db.example.com', { checks: [{ tcpSocket: { port: 1 } }] });
  await bed.clock.advance(1000);
  expect(network.dialed).toEqual(['192.0.2.3']);
  cluster.delete('Workload', 'default', 'db-1');
  cluster.delete('CatalogService', 'default', 'db');
  // The root's chart shows a change for a second.
  await bed.clock.advance(2000);
  const { status, router } = bed.runtime;
  expect([status.types.map(({ actors }) => actors), router.entries, bed.clock.pendingTimers]).toEqual([
    [0, 0, 0, 0, 0],
    0,
    idle,
  ]);
});

const byHand = (...hosts) => ({
  endpoints: hosts.map((host) => ({ addresses: [{ host }], ports: { sql: { port: 1 } } })),
});

test('hand-written endpoints are followed at once, however often they change', async () => {
  const { bed, service, apply, ready } = startCatalog();
  service({ workloads: undefined });
  for (let n = 1; n <= 30; n++) {
    apply('ServiceEndpoints', 'db', byHand(`192.0.2.${n}`));
    await bed.clock.advance(200);
    expect(ready()).toEqual([`192.0.2.${n}`]);
  }
});

test('an address that is written twice by hand is published once, and their order causes no write', async () => {
  const { bed, service, apply, ready } = startCatalog();
  service({ workloads: undefined });
  apply('ServiceEndpoints', 'db', byHand('192.0.2.1', '192.0.2.1', '192.0.2.2'));
  await bed.settle();
  apply('ServiceEndpoints', 'db', byHand('192.0.2.2', '192.0.2.1'));
  expect((await bed.settle()).filter(({ kind }) => kind === 'EndpointSlice')).toEqual([]);
  expect(ready()).toEqual(['192.0.2.1', '192.0.2.2']);
});

test('in a burst of health changes the slices follow each, and a long ServiceEndpoints once a second', async () => {
  const { bed, service, workload, report, ready, listing } = startCatalog();
  service();
  for (let n = 1; n <= 60; n++) workload(`db-${n}`, `192.0.2.${n}`);
  await bed.advance(5000);
  const seen = [];
  for (let n = 1; n <= 4; n++) {
    report(`disk-${n}`, 'Workload', `db-${n}`, 'Critical');
    await bed.advance(200);
    seen.push([ready().length, listing().ready]);
  }
  expect(seen).toEqual([59, 58, 57, 56].map((count) => [count, 59]));
  await bed.advance(300);
  expect(listing().ready).toBe(56);
});
