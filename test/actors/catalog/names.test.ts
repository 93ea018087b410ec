import { expect, test } from 'vitest';
import { startCatalog } from './rig.ts';

const [NAME, A, B, V6] = ['db.example.com', '192.0.2.1', '192.0.2.2', '2001:db8::1'];

async function resolving(...ips) {
  const rig = startCatalog({ allowCidrs: ['192.0.2.0/24', '2001:db8::/32'] });
  rig.network.names.set(NAME, ips);
  rig.service();
  rig.workload('db-1', NAME);
  await rig.bed.clock.advance(1000);
  const status = () => rig.cluster.get('Workload', 'default', 'db-1').status;
  const after = (ms) => rig.bed.clock.advance(ms).then(() => [status().health, ...rig.ready()]);
  return { ...rig, status, after };
}

test('a name that is gone shows at once, and is withdrawn 5 minutes later, whatever restarts', async () => {
  const { bed, network, condition, after } = await resolving(A);
  network.names.set(NAME, []);
  expect(await after(30_000)).toEqual(['Warning', A]);
  for (const [kind, name] of Object.entries({ Workload: 'db-1', CatalogService: 'db' })) {
    expect(condition(kind, name, 'AddressesAccepted')).toMatchObject({ status: 'False', reason: 'NameNotFound' });
  }
  await after(200_000);
  await bed.restart();
  expect(await after(95_000)).toEqual(['Warning', A]);
  expect(await after(5000)).toEqual(['Critical']);
  network.names.set(NAME, [B]);
  expect(await after(31_000)).toEqual(['Passing', B]);
});

test('SERVFAIL holds without end, and does not wind back the time since the name went', async () => {
  const { network, after } = await resolving(A);
  network.names.clear();
  expect(await after(3_600_000)).toEqual(['Passing', A]);
  network.names.set(NAME, []);
  await after(60_000);
  network.names.clear();
  expect(await after(600_000)).toEqual(['Warning', A]);
  network.names.set(NAME, []);
  expect(await after(31_000)).toEqual(['Critical']);
});

test('a failed A query beside a good AAAA keeps its address, shows, and is soon tried again', async () => {
  const { network, status, after } = await resolving(A, V6);
  network.failingFamily = 4;
  expect([await after(29_500), status().resolved[0].error]).toEqual([['Passing', A, V6], 'ETIMEOUT']);
  network.failingFamily = 0;
  network.names.set(NAME, [B, V6]);
  expect([await after(1000), status().resolved[0].error]).toEqual([['Passing', B, V6], undefined]);
});

test.each([
  [4, ['Passing', A]],
  [6, ['Critical']],
])('an IPv4 name that has no records while its IPv%i query fails ends as %j', async (family, expected) => {
  const { network, after } = await resolving(A);
  network.names.set(NAME, []);
  network.failingFamily = family;
  expect(await after(400_000)).toEqual(expected);
});

test('a hand-written name that is gone is withdrawn too', async () => {
  const { bed, service, apply, network, ready } = startCatalog();
  network.names.set(NAME, [A]);
  service({ workloads: undefined });
  apply('ServiceEndpoints', 'db', { endpoints: [{ addresses: [{ host: NAME }], ports: { sql: { port: 1 } } }] });
  await bed.settle();
  network.names.set(NAME, []);
  expect([await bed.clock.advance(320_000).then(ready), await bed.clock.advance(20_000).then(ready)]).toEqual([
    [A],
    [],
  ]);
});
