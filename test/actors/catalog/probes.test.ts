import { expect, test } from 'vitest';
import { CHECKED, startCatalog } from './rig.ts';

const [A, B, C] = ['192.0.2.1', '192.0.2.2', '192.0.2.3'];

async function threeChecked(serviceSpec = {}) {
  const rig = startCatalog();
  rig.service(serviceSpec);
  for (const [n, ip] of [A, B, C].entries()) {
    rig.workload(`db-${n}`, ip, CHECKED);
    await rig.bed.clock.advance(3000);
  }
  await rig.bed.settle();
  return { ...rig, after: (ms) => rig.bed.clock.advance(ms).then(rig.ready) };
}

test('a checked Workload is not ready before enough successes', async () => {
  const { bed, service, workload, ready, published } = startCatalog();
  service();
  workload('db-1', A, { checks: [{ tcpSocket: { port: 'sql' }, successThreshold: 2, initialDelaySeconds: 5 }] });
  await bed.clock.advance(14_000);
  expect([published(), ready()]).toEqual([[A], []]);
  await bed.clock.advance(2000);
  expect(ready()).toEqual([A]);
});

test.each(['down', 'silent'])(
  'an address that is %s leaves after the threshold, and nothing is written meanwhile',
  async (how) => {
    const { bed, network, after } = await threeChecked();
    network[how].add(A);
    expect([await after(20_000), await bed.settle()]).toEqual([[A, B, C], []]);
    expect(await after(11_000)).toEqual([B, C]);
    await bed.settle();
    expect([await after(100_000), await bed.settle()]).toEqual([[B, C], []]);
    network[how].clear();
    expect(await after(10_000)).toEqual([A, B, C]);
  },
);

test('a restart keeps the last known health, and writes nothing', async () => {
  const { bed, network, after } = await threeChecked();
  network.down.add(A);
  await after(40_000);
  await bed.settle();
  await bed.restart();
  expect([await after(60_000), await bed.settle()]).toEqual([[B, C], []]);
});

test('maintenance drains a Workload whose probes pass', async () => {
  const { workload, after } = await threeChecked();
  workload('db-0', A, { ...CHECKED, maintenance: true });
  expect(await after(0)).toEqual([B, C]);
});

test('when all probes fall silent at once, the last good set stays, even across a restart, until one passes', async () => {
  const { bed, network, after, condition } = await threeChecked();
  network.silent.add(A);
  await after(100_000);
  network.silent.add(B).add(C);
  expect(await after(60_000)).toEqual([B, C]);
  expect(condition('CatalogService', 'db', 'HoldingLastGood')).toMatchObject({
    status: 'True',
    reason: 'AllProbesFailing',
  });
  await bed.restart();
  expect(await after(60_000)).toEqual([B, C]);
  network.silent.delete(A);
  expect(await after(11_000)).toEqual([A]);
  expect(condition('CatalogService', 'db', 'HoldingLastGood').status).toBe('False');
});

test('nothing is held if the service says Withdraw, or while a drained Workload shows that our network works', async () => {
  const withdrawing = await threeChecked({ whenAllProbesFail: 'Withdraw' });
  withdrawing.network.silent.add(A).add(B).add(C);
  expect(await withdrawing.after(60_000)).toEqual([]);
  const { network, workload, after } = await threeChecked();
  workload('db-0', A, { ...CHECKED, maintenance: true });
  network.silent.add(B).add(C);
  expect(await after(60_000)).toEqual([]);
});

test.each([
  ['HTTP 503', []],
  ['ECONNREFUSED', []],
  ['ECONNRESET', []],
  ['EHOSTUNREACH', [A]],
  ['ENETUNREACH', [A]],
  ['ETIMEDOUT', [A]],
])('after %s from the only Workload, %j is ready', async (failure, expected) => {
  let result;
  const { bed, service, workload, ready, warnings } = startCatalog({ dialer: (_, done) => (done(result), () => {}) });
  service();
  workload('db-1', A, CHECKED);
  await bed.clock.advance(1000);
  result = failure;
  await bed.clock.advance(60_000);
  expect([ready(), warnings()]).toEqual([expected, expected.map(() => expect.stringMatching(/^AllProbesFailing/))]);
});

test('a refusal from one Workload ends the hold of all', async () => {
  const { network, after } = await threeChecked();
  network.silent.add(A).add(B).add(C);
  expect(await after(60_000)).toEqual([A, B, C]);
  network.silent.delete(A);
  network.down.add(A);
  expect(await after(11_000)).toEqual([]);
});

test('a Workload that refused is not held when the network fails next, and does not stop the others being held', async () => {
  const { network, after } = await threeChecked();
  network.down.add(A);
  expect(await after(31_000)).toEqual([B, C]);
  network.silent.add(A).add(B).add(C);
  expect(await after(60_000)).toEqual([B, C]);
});

test('verdicts that release a0a5b04 stored are read: a time-out is held, and a 503 is not', async () => {
  const readyAfter = async (message) => {
    const { bed, cluster, service, workload, network, ready } = startCatalog();
    service();
    workload('db-1', A, CHECKED);
    await bed.clock.advance(1000);
    network.silent.add(A);
    const lastTransitionTime = new Date(bed.clock.now()).toISOString();
    const checks = [{ target: `tcp://${A}:5432`, passing: false, everPassed: true, lastTransitionTime, message }];
    await bed.restart(() => cluster.patch('Workload', 'default', 'db-1', { status: { checks } }));
    await bed.clock.advance(60_000);
    return ready();
  };
  expect([await readyAfter('no answer in 1 s'), await readyAfter('HTTP 503')]).toEqual([[A], []]);
});

test('no more probes are under way than allowed, and waiting is no failure', async () => {
  const { bed, cluster, workload, network } = startCatalog({ concurrentProbes: 2 });
  for (let n = 1; n <= 5; n++) network.silent.add(`192.0.2.${n}`);
  for (let n = 1; n <= 6; n++)
    workload(`db-${n}`, `192.0.2.${n}`, { checks: [{ tcpSocket: { port: 1 }, failureThreshold: 1 }] });
  const open = new Set();
  for (let step = 0; step < 10; step++) open.add((await bed.clock.advance(400), network.open));
  expect(Math.max(...open)).toBe(2);
  expect(cluster.list('Workload').map(({ status }) => status.health)).toEqual([
    ...Array(5).fill('Critical'),
    'Passing',
  ]);
});

test('a name is followed by its TTL, and keeps its last good answer while DNS fails, a restart included', async () => {
  const { bed, service, workload, network, ready } = startCatalog();
  network.names.set('db.example.com', [A]);
  service();
  workload('db-1', 'db.example.com', CHECKED);
  await bed.clock.advance(1000);
  network.names.set('db.example.com', [B, C]);
  network.down.add(C);
  await bed.clock.advance(28_000);
  expect([ready(), network.asked.length]).toEqual([[A], 1]);
  await bed.clock.advance(2000);
  expect(ready()).toEqual([B]);
  network.names.clear();
  await bed.clock.advance(100_000);
  await bed.restart();
  await bed.clock.advance(100_000);
  expect(ready()).toEqual([B]);
});

const REFUSED = [
  '127.0.0.1',
  '::1',
  '::ffff:127.0.0.1',
  '169.254.1.1',
  'fe80::1',
  '0.0.0.0',
  '0.1.2.3',
  '224.1.1.1',
  '10.96.0.10',
  'fd00:96::a',
];

test.each(REFUSED)(
  '%s is neither probed nor published, even if all is allowed or a name resolves to it',
  async (ip) => {
    const { bed, cluster, service, workload, network, published, condition } = startCatalog({
      allowCidrs: ['0.0.0.0/0', '::/0'],
    });
    const spec = { cidrs: ['10.96.0.0/16', 'fd00:96::/112'] };
    cluster.create({ apiVersion: 'networking.k8s.io/v1', kind: 'ServiceCIDR', metadata: { name: 'kubernetes' }, spec });
    network.names.set('db.example.com', [ip]);
    service();
    workload('db-1', ip, CHECKED);
    workload('db-2', 'db.example.com', CHECKED);
    workload('db-3', A, CHECKED);
    await bed.clock.advance(30_000);
    expect([new Set(network.dialed), published()]).toEqual([new Set([A]), [A]]);
    for (const [kind, name] of [
      ['Workload', 'db-1'],
      ['Workload', 'db-2'],
      ['CatalogService', 'db'],
    ]) {
      expect(condition(kind, name, 'AddressesAccepted')).toMatchObject({ status: 'False', reason: 'AddressRefused' });
    }
  },
);

test('a forged status cannot get an address past the guard', async () => {
  const { bed, cluster, service, workload, network, published } = startCatalog();
  service();
  workload('db-1', 'db.example.com', CHECKED);
  cluster.patch('Workload', 'default', 'db-1', {
    status: { resolved: [{ host: 'db.example.com', ips: ['203.0.113.1'] }] },
  });
  await bed.clock.advance(30_000);
  expect([network.dialed, published()]).toEqual([[], []]);
});

test('a new Service range withdraws the addresses in it, and stops their probes', async () => {
  const { cluster, network, after } = await threeChecked();
  const spec = { cidrs: ['192.0.2.2/31'] };
  cluster.create({ apiVersion: 'networking.k8s.io/v1', kind: 'ServiceCIDR', metadata: { name: 'more' }, spec });
  expect(await after(1000)).toEqual([A]);
  network.dialed.length = 0;
  await after(30_000);
  expect(new Set(network.dialed)).toEqual(new Set([A]));
});

test.each([
  ['no range is allowed', { allowCidrs: [] }, {}, 1],
  ['only IPv6 is allowed', { allowCidrs: ['::/0'] }, {}, 1],
  ['the mode is shadow', {}, { mode: 'shadow' }, 0],
])('nothing is probed or published if %s', async (_, options, bedOptions, lookups) => {
  const { bed, service, workload, network, published } = startCatalog(options, bedOptions);
  network.names.set('db.example.com', [B]);
  service();
  workload('db-1', A, CHECKED);
  workload('db-2', 'db.example.com', CHECKED);
  await bed.clock.advance(20_000);
  expect([network.dialed, published(), network.asked.length]).toEqual([[], [], lookups]);
});

test('a socket address shows in a condition', async () => {
  const { bed, service, workload, condition } = startCatalog();
  service();
  workload('db-1', 'unix:///run/db.sock');
  await bed.settle();
  expect(condition('CatalogService', 'db', 'AddressesAccepted')).toMatchObject({
    status: 'False',
    reason: 'SocketAddress',
  });
});

const PORTS = { sql: { port: 5432 }, admin: { port: 8008 } };
const ON_ADMIN = [{ tcpSocket: { port: 'admin' } }];

test.each([
  ['a port that no address lists', [{ host: A, ports: ['sql'] }], A],
  [
    'another address of the Workload',
    [
      { host: A, ports: ['sql'] },
      { host: B, ports: ['admin'] },
    ],
    B,
  ],
])('a check on %s decides too', async (_, addresses, probed) => {
  const { bed, service, workload, network, ready } = startCatalog();
  const after = (ms) => bed.clock.advance(ms).then(ready);
  service({ whenAllProbesFail: 'Withdraw' });
  network.down.add(probed);
  workload('db-1', A, { addresses, ports: PORTS, checks: ON_ADMIN });
  expect(await after(1000)).toEqual([]);
  network.down.clear();
  expect(await after(10_000)).toEqual([A]);
  network.down.add(probed);
  expect(await after(31_000)).toEqual([]);
});

test('a Workload whose only checked address is refused is not ready', async () => {
  const { bed, service, workload, ready, published } = startCatalog();
  service();
  const addresses = [
    { host: A, ports: ['sql'] },
    { host: '203.0.113.1', ports: ['admin'] },
  ];
  workload('db-1', A, { addresses, ports: PORTS, checks: ON_ADMIN });
  await bed.clock.advance(30_000);
  expect([published(), ready()]).toEqual([[A], []]);
});

test('two checks of one URL both count', async () => {
  const dialer = ({ http }, done) => (done(http.headers[0].value === 'b' ? 'HTTP 503' : undefined), () => {});
  const { bed, service, workload, ready, published } = startCatalog({ dialer });
  service();
  const checks = ['a', 'b'].map((value) => ({ httpGet: { port: 80, httpHeaders: [{ name: 'Host', value }] } }));
  workload('db-1', A, { checks });
  await bed.clock.advance(60_000);
  expect([published(), ready()]).toEqual([[A], []]);
});

test('an address that died long ago does not return when the living ones are deleted', async () => {
  const { cluster, network, after, condition } = await threeChecked();
  network.silent.add(A);
  await after(1_000_000);
  for (const name of ['db-1', 'db-2']) cluster.delete('Workload', 'default', name);
  expect([await after(1000), condition('CatalogService', 'db', 'HoldingLastGood').status]).toEqual([[], 'False']);
});

test('verdicts and answers that are wiped from a status return, after a restart too', async () => {
  const { bed, cluster, service, workload, network, ready } = startCatalog();
  network.names.set('db.example.com', [B]);
  service();
  workload('db-1', A, CHECKED);
  workload('db-2', 'db.example.com', CHECKED);
  await bed.clock.advance(1000);
  await bed.restart();
  await bed.clock.advance(1000);
  const status = { checks: null, resolved: null };
  for (const name of ['db-1', 'db-2']) cluster.patch('Workload', 'default', name, { status });
  expect(cluster.list('Workload').map((it) => it.status.checks)).toEqual([undefined, undefined]);
  await bed.clock.advance(11_000);
  expect(ready()).toEqual([A, B]);
});
