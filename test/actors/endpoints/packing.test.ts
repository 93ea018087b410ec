import fc from 'fast-check';
import { finish } from '../../../src/base/steps.ts';
import { expect, test } from 'vitest';
import { AddressBook } from '../../../src/endpoints/subsets/address-book.ts';
import { planEndpoints } from '../../../src/endpoints/subsets/plan-endpoints.ts';
import { truncate } from '../../../src/endpoints/subsets/truncate.ts';
import { endpointsKind, endpointsOfPod, Keyed, podKind, serviceKind } from '../../../src/index.ts';
import { aService } from '../../../src/testing.ts';
import { subsetsOf, webPod } from './rig.ts';

const addresses = (count, block) =>
  Array.from({ length: count }, (_, n) => ({ ip: `10.${block}.${n >> 8}.${n & 255}` }));
const subsetsSized = (sizes) =>
  sizes.map(([ready, notReady], at) => ({
    addresses: addresses(ready, at).sort((a, b) => (a.ip < b.ip ? -1 : 1)),
    notReadyAddresses: addresses(notReady, 100 + at).sort((a, b) => (a.ip < b.ip ? -1 : 1)),
    ports: [{ name: `p${at}`, protocol: 'TCP', port: at + 1 }],
  }));
const sizesOf = (subsets) => subsets?.map((subset) => [subset.addresses.length, subset.notReadyAddresses.length]);
const times = (count, size) => Array.from({ length: count }, () => size);

test.each([
  [[[900, 100]], undefined],
  [[[900, 300]], [[900, 100]]],
  [[[1001, 5]], [[1000, 0]]],
  [
    [
      [1000, 0],
      [0, 1],
    ],
    [[1000, 0]],
  ],
  [times(11, [100, 0]), [...times(10, [91, 0]), [90, 0]]],
  [times(1200, [1, 0]), times(1000, [1, 0])],
])('truncation keeps ready addresses first, in proportion (case %#)', (before, after) => {
  expect(sizesOf(truncate(subsetsSized(before)))).toEqual(after);
});

test('a truncation that was made in any order of the subsets is full, and is left alone', () => {
  const service = serviceKind.fromJson(aService('web'));
  const size = fc.tuple(fc.nat(500), fc.integer({ min: 1, max: 300 }));
  const orders = fc.array(size, { minLength: 1, maxLength: 6 }).map(subsetsSized);
  const twice = orders.chain((all) => fc.tuple(fc.constant(all), fc.shuffledSubarray(all, { minLength: all.length })));
  fc.assert(
    fc.property(twice, ([ours, theirs]: any) => {
      const stored = endpointsKind.fromJson(planEndpoints(service, theirs, undefined).create![0]);
      const total = (subsets) =>
        sizesOf(subsets)
          .flat()
          .reduce((sum, count) => sum + count, 0);
      expect(total(stored.subsets)).toBe(Math.min(1000, total(ours)));
      expect(planEndpoints(service, ours, stored)).toEqual({ truncated: expect.any(Boolean) });
    }),
    { seed: 1, numRuns: 60 },
  );
});

test('after any changes, the book lists exactly the present Pods under the ports that they have', () => {
  const ports = [
    { name: 'web', port: 80, targetPort: 'http' },
    { name: 'fixed', port: 81 },
  ];
  const service = serviceKind.fromJson(aService('web', { ports, ipFamilies: ['IPv4'] }));
  const state = fc.record({ host: fc.constantFrom(1, 2, 10), ready: fc.boolean(), port: fc.constantFrom(0, 1, 2) });
  const changes = fc.array(fc.tuple(fc.nat(7), fc.option(state, { nil: undefined })), { maxLength: 40 });
  fc.assert(
    fc.property(changes, (steps) => {
      const endpoints = new Keyed<any>();
      const book = new AddressBook(service, endpoints);
      for (const [n, now] of steps) {
        const offered = now?.port ? [{ name: 'http', containerPort: now.port }] : [];
        const wire = now && webPod(n, { ip: `10.0.0.${now.host}`, ready: now.ready, ports: offered });
        const pod = wire && podKind.fromJson({ ...wire, metadata: { ...wire.metadata, uid: `uid-${n}` } });
        if (pod) endpoints.set(`web-${n}`, endpointsOfPod(service, pod));
        else endpoints.delete(`web-${n}`);
      }
      const present = [...new Map(steps)].flatMap(([n, now]) => (now ? [{ n, ...now }] : []));
      const lines = new Map<string, { names: string[]; ips: string[] }>();
      for (const [name, port] of [
        ['fixed:81', 0],
        ['web:1', 1],
        ['web:2', 2],
      ] as const) {
        const pods = present.filter((pod) => port === 0 || pod.port === port);
        const ipsOf = (ready) =>
          pods.filter((pod) => pod.ready === ready).map(({ host }) => `${ready ? '' : '!'}10.0.0.${host}`);
        const key = pods.map(({ n }) => n).join();
        const names = [...(lines.get(key)?.names ?? []), name];
        if (key) lines.set(key, { names, ips: [...ipsOf(true).sort(), ...ipsOf(false).sort()] });
      }
      const expected = [...lines.values()].map(({ names, ips }) => [...names, '->', ...ips].join(' '));
      expect(subsetsOf({ subsets: finish(book.subsets()) })).toEqual(expected.sort());
    }),
    { seed: 1, numRuns: 300 },
  );
});

const portless = serviceKind.fromJson(aService('web', { ports: [], ipFamilies: ['IPv4'] }));
const PORT_SETS = [[], [1], [1, 2], [1, 3], [2, 3]].map((set) =>
  set.map((port) => ({ name: `p${port}`, protocol: 'TCP', port })),
);

test('after each change, a book of several port sets equals one that is packed from scratch', () => {
  const state = fc.record({
    host: fc.nat(3),
    uid: fc.nat(8),
    ready: fc.boolean(),
    ports: fc.constantFrom(...PORT_SETS),
  });
  const batch = fc.array(fc.tuple(fc.nat(11), fc.option(state, { nil: undefined })), { minLength: 1, maxLength: 2 });
  fc.assert(
    fc.property(fc.array(batch, { maxLength: 60, size: 'max' }), (batches) => {
      const endpoints = new Keyed<any>();
      const book = new AddressBook(portless, endpoints);
      const results = batches.map((steps) => {
        for (const [n, now] of steps) {
          if (!now) endpoints.delete(`${n}`);
          else endpoints.set(`${n}`, [{ ...now, address: `10.0.0.${now.host}`, targetRef: { uid: `${now.uid}` } }]);
        }
        const fresh = new AddressBook(portless, [...endpoints.values()].flat());
        return [finish(book.subsets()), finish(fresh.subsets())];
      });
      for (const [kept, fresh] of results) expect(kept).toEqual(fresh);
    }),
    { seed: 1, numRuns: 150 },
  );
});

test.each([500, 5000])('a change to one of %i Pods in two port sets looks at no other Pod', (size) => {
  const [endpoints, seen] = [new Keyed<any>(), new Set<number>()];
  const entry = (n: number, ready = true) => ({
    address: `10.0.${n >> 8}.${n & 255}`,
    ports: PORT_SETS[2 + (n % 2)],
    ready,
    targetRef: {
      get uid() {
        return (seen.add(n), `uid-${n}`);
      },
    },
  });
  for (let n = 0; n < size; n++) endpoints.set(`${n}`, [entry(n)]);
  const book = new AddressBook(portless, endpoints);
  finish(book.subsets());
  expect(seen.size).toBe(size);
  const lookedAt = (change: () => unknown) => (seen.clear(), change(), finish(book.subsets()), [...seen]);
  expect(lookedAt(() => endpoints.set('7', [entry(7, false)]))).toEqual([7]);
  expect(lookedAt(() => endpoints.delete('8'))).toEqual([8]);
  expect(lookedAt(() => endpoints.set('new', [entry(size)]))).toEqual([size]);
  expect(sizesOf(finish(book.subsets()))).toEqual([
    [size - 1, 1],
    [size / 2, 0],
    [size / 2 - 1, 1],
  ]);
});
