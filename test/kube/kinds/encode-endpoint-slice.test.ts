import fc from 'fast-check';
import { expect, it } from 'vitest';
import { endpointSliceKind } from '../../../src/kube/kinds/endpoint-slice.ts';
import { jsonCodec } from '../../../src/kube/wire/json-codec.ts';
import { protobufCodec } from '../../../src/kube/wire/protobuf-codec.ts';
import { requestBody } from '../../../src/kube/wire/media-types.ts';

const some = (fields: Record<string, fc.Arbitrary<unknown>>) => fc.record(fields, { requiredKeys: [] });
const few = <T>(item: fc.Arbitrary<T>) => fc.array(item, { maxLength: 3 });
// A length takes one more byte from 128 and from 16,384.
const long = fc.tuple(fc.constantFrom('x', 'é'), fc.constantFrom(64, 127, 128, 16_383, 16_384));
const text = fc.oneof(
  { weight: 10, arbitrary: fc.string() },
  { weight: 2, arbitrary: fc.string({ unit: 'binary' }) },
  { weight: 1, arbitrary: long.map(([letter, length]) => letter.repeat(length)) },
);
const texts = (...names: string[]) => Object.fromEntries(names.map((name) => [name, text]));
const time = fc.integer().map((seconds) => new Date(seconds * 1000));
const [flag, map, names] = [fc.boolean(), fc.dictionary(text, text, { maxKeys: 3 }), few(some({ name: text }))];

const slices = some({
  metadata: some({
    ...texts('name', 'generateName', 'namespace', 'uid', 'resourceVersion'),
    generation: fc.maxSafeInteger(),
    creationTimestamp: time,
    deletionTimestamp: time,
    labels: map,
    annotations: map,
    finalizers: few(text),
    ownerReferences: few(
      some({ ...texts('apiVersion', 'kind', 'name', 'uid'), controller: flag, blockOwnerDeletion: flag }),
    ),
  }),
  addressType: text,
  ports: few(some({ ...texts('name', 'protocol', 'appProtocol'), port: fc.integer() })),
  endpoints: few(
    some({
      ...texts('hostname', 'nodeName', 'zone'),
      addresses: few(text),
      conditions: some({ ready: flag, serving: flag, terminating: flag }),
      targetRef: some(texts('kind', 'namespace', 'name', 'uid', 'apiVersion', 'resourceVersion', 'fieldPath')),
      hints: some({ forZones: names, forNodes: names }),
    }),
  ),
}).map((slice) => endpointSliceKind.fromJson(slice));

it('says the same in protobuf as in JSON', () => {
  fc.assert(
    fc.property(slices, (slice) => {
      const sent = (protobuf: boolean) => Buffer.from(requestBody(endpointSliceKind, slice, protobuf).body!);
      const [bytes, expected] = [sent(true), jsonCodec.object(endpointSliceKind, sent(false))];
      // The first time it is known as an echo, and the second time it is decoded.
      expect(protobufCodec.object(endpointSliceKind, bytes)).toEqual(expected);
      expect(protobufCodec.object(endpointSliceKind, bytes)).toEqual(expected);
    }),
    { seed: 1, numRuns: 500 },
  );
});

const endpointAt = (n: number) => ({ addresses: [`10.0.0.${n}`], conditions: { ready: n % 3 > 0 } });
const holding = (endpoints: object[]) => ({ ...endpointSliceKind.fromJson({}), endpoints });

it('gives a slice that is written again the bytes that it would get the first time', () => {
  const edit = fc.tuple(fc.nat(45), fc.nat(2), fc.array(fc.nat(255), { maxLength: 2 }));
  fc.assert(
    fc.property(fc.array(edit, { maxLength: 8 }), (edits) => {
      const endpoints = Array.from({ length: 40 }, (_, n) => endpointAt(n));
      for (const [at, removed, added] of edits) {
        endpoints.splice(at, removed, ...added.map(endpointAt));
        const bytes = endpointSliceKind.toProtobuf!(holding(endpoints));
        expect(bytes.equals(endpointSliceKind.toProtobuf!(holding(structuredClone(endpoints))))).toBe(true);
      }
    }),
    { seed: 1 },
  );
});

it('forgets a short list whose echo never comes, after a few hundred more', () => {
  const lost = [endpointAt(1)];
  const bytes = endpointSliceKind.toProtobuf!(holding(lost));
  for (let n = 0; n < 300; n++) endpointSliceKind.toProtobuf!(holding([endpointAt(1000 + n)]));
  const [read] = protobufCodec.object(endpointSliceKind, bytes).endpoints;
  expect(read).toEqual(lost[0]);
  expect(read).not.toBe(lost[0]);
});

it('encodes only the endpoint that changed, and decodes none of the echo', () => {
  const read = new Set<number>();
  const spied = (n: number) => new Proxy(endpointAt(n), { get: (it, key) => (read.add(n), it[key]) });
  const endpoints = Array.from({ length: 100 }, (_, n) => spied(n));
  endpointSliceKind.toProtobuf!(holding(endpoints));
  read.clear();
  const changed = endpoints.with(0, spied(200));
  const echo = protobufCodec.object(endpointSliceKind, endpointSliceKind.toProtobuf!(holding(changed)));
  expect([...read]).toEqual([200]);
  expect(changed.filter((endpoint, at) => echo.endpoints[at] === endpoint)).toHaveLength(100);
});

it.each([
  { ports: [{ port: 80.5 }] },
  { ports: [{ name: 80 }] },
  { ports: [{ port: 2 ** 32 + 80 }] },
  { endpoints: null },
  { endpoints: [{ addresses: '10.0.0.1', conditions: {} }] },
  { endpoints: [{ addresses: [], conditions: { ready: 'false' } }] },
  { metadata: { finalizers: 'hold' } },
])('sends a manifest with %j as JSON, for the server to judge', (odd) => {
  const manifest = { ...endpointSliceKind.fromJson({}), ...odd } as never;
  expect(requestBody(endpointSliceKind, manifest, true).contentType).toBe('application/json');
});
