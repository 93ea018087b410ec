import { once } from 'node:events';
import { createServer } from 'node:http2';
import { expect, onTestFinished, test } from 'vitest';
import { nextResolution } from '../../../actors/catalog/resolution.ts';
import { dial } from '../../../actors/catalog/dial.ts';
import { catalogTypes } from '../../../actors/catalog/index.ts';
import { startCatalog } from './rig.ts';

const IP = '192.0.2.1';
const beat = (reportedAt, more = {}) => ({
  targetRef: { kind: 'Workload', name: 'db-1' },
  type: 'agent',
  status: 'Passing',
  ttlSeconds: 30,
  reportedAt,
  ...more,
});

function gauges(bed) {
  const sums = new Map();
  bed.runtime.bus.on('measure', ({ metric, value, labels }) => {
    const key = `${metric.name} ${Object.values(labels ?? {}).join(' ')}`;
    if (metric.name.startsWith('troupe_catalog_')) sums.set(key, (sums.get(key) ?? 0) + value);
  });
  return () => [...sums].flatMap(([key, sum]) => (sum ? [`${key} = ${sum}`] : [])).sort();
}

test('a silent reporter is Critical once a leader has waited its ttlSeconds, until it reports again', async () => {
  const { bed, apply, service, workload, ready, condition } = startCatalog();
  service();
  workload('db-1', IP);
  for (const at of ['1', '2', '3']) {
    apply('HealthStatus', 'agent', beat(at));
    await bed.advance(20_000);
    expect(ready()).toEqual([IP]);
  }
  await bed.restart();
  await bed.advance(29_900);
  expect(ready()).toEqual([IP]);
  await bed.advance(200);
  expect(ready()).toEqual([]);
  expect(condition('Workload', 'db-1', 'Healthy').message).toBe('the HealthStatus agent has not been renewed for 30 s');
  await bed.settle();
  await bed.restart();
  expect(await bed.settle()).toEqual([]);
  apply('HealthStatus', 'agent', beat('4'));
  await bed.settle();
  expect([ready(), condition('HealthStatus', 'agent', 'Reporting').status]).toEqual([[IP], 'True']);
});

test('a clock that is set back puts off the expiry by one ttlSeconds, not by its jump', async () => {
  const { bed, apply, service, workload, ready } = startCatalog();
  service();
  workload('db-1', IP);
  apply('HealthStatus', 'agent', beat('1'));
  await bed.advance(1000);
  expect(ready()).toEqual([IP]);
  const now = bed.clock.now.bind(bed.clock);
  bed.clock.now = () => now() - 86_400_000;
  await bed.advance(60_000);
  expect(ready()).toEqual([]);
});

test("a name's grace ends on time though its start was stored by a clock that was ahead", () => {
  const answers = { IPv4: { records: [] }, IPv6: { records: [] } };
  const after = (last, now) => nextResolution(last, answers, now).resolution;
  const ahead = after({ host: 'db.example', ips: [IP] }, 86_400_000);
  expect(after(ahead, 0).ips).toEqual([IP]);
  expect(after(after(ahead, 0), 300_000).ips).toEqual([]);
});

test('restarts put off the expiry of a long ttlSeconds by five minutes at most', async () => {
  const { bed, apply, service, workload, ready } = startCatalog();
  service();
  workload('db-1', IP);
  apply('HealthStatus', 'agent', beat('1', { ttlSeconds: 600 }));
  await bed.advance(590_000);
  await bed.failOver();
  await bed.advance(270_000);
  expect(ready()).toEqual([IP]);
  await bed.advance(60_000);
  expect(ready()).toEqual([]);
});

test('a report without a target says so, and one that is in order is never written', async () => {
  const { bed, cluster, report, workload, condition } = startCatalog();
  workload('db-1', IP);
  await bed.settle();
  report('fine', 'Workload', 'db-1', 'Passing');
  report('typo', 'Workload', 'db-2', 'Critical');
  await bed.settle();
  expect(cluster.get<any>('HealthStatus', 'default', 'fine').status).toBeUndefined();
  expect(condition('HealthStatus', 'typo', 'TargetFound')).toMatchObject({ status: 'False', reason: 'TargetNotFound' });
  workload('db-2', '192.0.2.2');
  await bed.settle();
  expect(condition('HealthStatus', 'typo', 'TargetFound').status).toBe('True');
});

test('a range that names a namespace is allowed there alone', async () => {
  const allowCidrs = ['a=192.0.2.0/25', 'b=192.0.2.128/25', '198.51.100.0/24'];
  const { bed, cluster, apply, workload, network } = startCatalog({ allowCidrs });
  for (const namespace of ['a', 'b', 'c']) {
    const spec = { workloads: { prefixes: [''] }, ports: [{ targetPort: 'sql', virtualPort: 1 }] };
    apply('CatalogService', 'db', spec, { namespace });
    [IP, '192.0.2.200', '198.51.100.1'].forEach((ip, at) => workload(`db-${at}`, ip, {}, { namespace }));
  }
  workload('probed', '192.0.2.2', { checks: [{ tcpSocket: { port: 'sql' } }] }, { namespace: 'c' });
  await bed.advance(1000);
  const published = (namespace) =>
    cluster.list<any>('EndpointSlice', namespace).flatMap(({ endpoints }) => endpoints.map((it) => it.addresses[0]));
  expect(['a', 'b', 'c'].map((namespace) => published(namespace).sort((a, b) => a.localeCompare(b)))).toEqual([
    [IP, '198.51.100.1'],
    ['192.0.2.200', '198.51.100.1'],
    ['198.51.100.1'],
  ]);
  expect(network.dialed).toEqual([]);
  for (const bad of ['=192.0.2.0/24', 'A=192.0.2.0/24', 'a=', 'a=b=192.0.2.0/24'])
    expect(() => catalogTypes({ allowCidrs: [bad] })).toThrow('is no CIDR');
});

test('the gauges have a series for each thing that is amiss, and none once it is gone', async () => {
  const { bed, cluster, service, workload, report } = startCatalog();
  const read = gauges(bed);
  service({ backups: [{ names: ['spare'] }] });
  workload('db-1', '203.0.113.1');
  workload('db-2', 'gone.example.com');
  workload('db-3', IP, { maintenance: true });
  workload('spare', '192.0.2.2');
  report('typo', 'CatalogNode', 'rack', 'Passing');
  await bed.settle();
  expect(read()).toEqual([
    'troupe_catalog_faulty_reports default/typo TargetNotFound = 1',
    'troupe_catalog_refused_addresses Workload default/db-1 = 1',
    'troupe_catalog_serving_backup default/db = 1',
    'troupe_catalog_stale_names Workload default/db-2 = 1',
    'troupe_catalog_unhealthy_workloads default/db-3 Maintenance = 1',
  ]);
  for (const kind of ['CatalogService', 'Workload', 'HealthStatus'])
    for (const { metadata } of cluster.list(kind)) cluster.delete(kind, 'default', metadata.name);
  await bed.settle();
  expect(read()).toEqual([]);
});

test('a grpc check is dialled with its service, on its named port', async () => {
  const probes = [];
  const { bed, workload } = startCatalog({ dialer: (probe, done) => (probes.push(probe), done(), () => {}) });
  workload('db-1', IP, { checks: [{ grpc: { port: 'sql', service: 'shop.Cart' } }] });
  await bed.advance(100);
  expect(probes).toMatchObject([{ target: `grpc://${IP}:5432/shop.Cart`, grpc: { service: 'shop.Cart' } }]);
});

const reply =
  (bytes, code = '0') =>
  (stream) => {
    stream.respond({ ':status': 200, 'content-type': 'application/grpc' }, { waitForTrailers: true });
    stream.on('wantTrailers', () => stream.sendTrailers({ 'grpc-status': code }));
    stream.end(Buffer.from(bytes));
  };
const attempt = (port, service) =>
  new Promise((done) => dial({ ip: '127.0.0.1', port, grpc: { service } } as any, done));

test.each([
  [undefined, reply([0, 0, 0, 0, 2, 8, 1])],
  ['gRPC NOT_SERVING', reply([0, 0, 0, 0, 2, 8, 2])],
  ['gRPC UNKNOWN', reply([0, 0, 0, 0, 0])],
  ['gRPC status 14', reply([0, 0, 0, 0, 2, 8, 1], '14')],
  ['gRPC status 5', (stream) => stream.respond({ ':status': 200, 'grpc-status': '5' }, { endStream: true })],
  ['gRPC status missing', (stream) => stream.respond({ ':status': 200 }, { endStream: true })],
  ['HTTP 404', (stream) => stream.respond({ ':status': 404 }, { endStream: true })],
  ['the gRPC reply is malformed', reply([])],
  ['the gRPC reply is too long', reply(Buffer.alloc(10_000))],
])('a grpc attempt ends with %s', async (failure, answer) => {
  const asked = [];
  const server = createServer().on('stream', (stream, headers) => {
    stream.on('error', () => {}).on('data', (body) => asked.push(headers[':path'], body.toString('hex')));
    stream.on('end', () => answer(stream));
  });
  onTestFinished(() => void server.close());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  expect(await attempt((server.address() as any).port, 'a')).toBe(failure);
  expect(asked).toEqual(['/grpc.health.v1.Health/Check', '00000000030a0161']);
});

test('a grpc attempt on a closed port is refused', async () => {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as any;
  await once(server.close(), 'close');
  expect(await attempt(port, '')).toBe('ECONNREFUSED');
});
