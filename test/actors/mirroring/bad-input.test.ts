import fc from 'fast-check';
import { expect, test } from 'vitest';
import { mirrorOf } from '../../../actors/mirroring/mirror-rules.ts';
import { endpointsKind } from '../../../src/index.ts';
import { anEndpoints } from '../../../src/testing.ts';
import { startMirroring, subset } from './rig.ts';

test('invalid addresses are skipped with an Event on the Endpoints, and the rest are published', async () => {
  // Today's servers refuse such addresses, but still serve those that were stored long ago.
  const corrupt = (take) => (chunk) =>
    take(
      Buffer.from(
        chunk.toString('latin1').replace('10.0.0.88', 'not-an-ip').replace('10.0.0.99', '127.0.0.1'),
        'latin1',
      ),
    );
  const intercept = (transport) => ({
    async send(request) {
      const response = await transport.send(request);
      return { status: response.status, headers: response.headers, read: (take) => response.read(corrupt(take)) };
    },
  });
  const { cluster, apply, layout } = startMirroring({}, { intercept });
  await apply([subset('10.0.0.1 10.0.0.88 !10.0.0.99')]);
  expect(layout()).toEqual(['a:80 -> 10.0.0.1']);
  expect(cluster.list('Event')).toMatchObject([
    {
      type: 'Warning',
      reason: 'InvalidIPAddress',
      message: 'Skipped 2 invalid IP addresses: "not-an-ip", "127.0.0.1"',
      involvedObject: { kind: 'Endpoints', name: 'db' },
      source: { component: 'endpoint-slice-mirroring-controller' },
    },
  ]);
});

test('more ports than a slice may have are divided', () => {
  const ports = Array.from({ length: 20_001 }, (_, n) => ({ name: `p${n}`, port: n + 1 }));
  const { endpoints } = mirrorOf(
    endpointsKind.fromJson(anEndpoints('db', { subsets: [{ addresses: [{ ip: '10.0.0.1' }], ports }] })),
  );
  expect(endpoints.map((wanted) => wanted.ports.length)).toEqual([20_000, 1]);
});

const CANONICAL = {
  '10.0.0.1': '10.0.0.1',
  '010.0.0.1': '10.0.0.1',
  '::ffff:10.0.0.2': '10.0.0.2',
  '10.0.0.3': '10.0.0.3',
  'FD00::1': 'fd00::1',
};
const maybe = (...values) => fc.constantFrom(undefined, ...values);
const address = fc.record({ ip: fc.constantFrom(...Object.keys(CANONICAL)), hostname: maybe('a', 'b') });
const port = (name) =>
  fc.record({ name, port: fc.constantFrom(80, 81), protocol: maybe('UDP'), appProtocol: maybe('http') });
const anySubset = fc.record({
  addresses: fc.array(address, { minLength: 1, maxLength: 4 }),
  notReadyAddresses: fc.array(address, { maxLength: 2 }),
  ports: fc.oneof(
    fc.array(port(maybe()), { maxLength: 1 }),
    fc.array(port(fc.constantFrom('a', 'b')), { maxLength: 3 }),
  ),
});

const pairs = (ips, ports) =>
  ips.flatMap((ip) =>
    (ports ?? []).map((p) => [ip, p.name ?? '', p.port, p.protocol ?? 'TCP', p.appProtocol].join(' ')),
  );

test('any valid Endpoints object is mirrored with no refused write, and exactly its ready pairs are ready', async () => {
  const { bed, cluster, apply, slices } = startMirroring({ maxEndpointsPerSubset: 2 });
  const faults: unknown[] = [];
  bed.runtime.bus.on('retry', (fault) => faults.push(fault)).on('crash', (fault) => faults.push(fault));
  for (const [poke, subsets] of fc.sample(fc.array(anySubset, { maxLength: 4 }), { seed: 1, numRuns: 80 }).entries()) {
    await apply(subsets);
    const given = (list) =>
      subsets.flatMap((each) =>
        pairs(
          each[list].map(({ ip }) => CANONICAL[ip]),
          each.ports,
        ),
      );
    const ready = slices().flatMap(({ endpoints, ports }) =>
      pairs(
        endpoints.filter(({ conditions }) => conditions.ready).flatMap(({ addresses }) => addresses),
        ports,
      ),
    );
    expect(new Set(ready)).toEqual(
      new Set(given('addresses').filter((pair) => !given('notReadyAddresses').includes(pair))),
    );
    cluster.patch('Service', 'default', 'db', { metadata: { annotations: { poke: `${poke}` } } });
    expect([await bed.settle(), faults]).toEqual([[], []]);
  }
});
