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
      expect(protobufCodec.object(endpointSliceKind, sent(true))).toEqual(
        jsonCodec.object(endpointSliceKind, sent(false)),
      );
    }),
    { seed: 1, numRuns: 500 },
  );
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
