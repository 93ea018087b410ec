import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { endpointSliceKind } from '../../src/kube/kinds/endpoint-slice.ts';
import { endpointsKind } from '../../src/kube/kinds/endpoints.ts';
import { nodeKind } from '../../src/kube/kinds/node.ts';
import { podKind } from '../../src/kube/kinds/pod.ts';
import { serviceKind } from '../../src/kube/kinds/service.ts';
import type { Kind } from '../../src/kube/kind.ts';
import type { Codec } from '../../src/kube/wire/codec.ts';
import { DecodeError } from '../../src/kube/wire/decode-error.ts';
import { jsonCodec } from '../../src/kube/wire/json-codec.ts';
import { protobufCodec } from '../../src/kube/wire/protobuf-codec.ts';
import { aNode } from '../../src/sim/builders.ts';
import * as rich from '../kube/kinds/rich-objects.ts';
import { envelope, frame, message, podMessage } from '../kube/wire/encode.ts';
import type { Json } from '../oracle/snapshot.ts';
import { fuzz, unlessRefused } from './outcomes.ts';

const oneOf = fc.constantFrom;

/** A message as field numbers, or an object as JSON, that uses every field which its kind's decoder reads. */
const time = { 1: 1_700_000_000 };
const pair = (key: string, value: Json) => ({ 1: key, 2: value });
const meta = {
  1: 'x',
  2: 'x-',
  3: 'ns',
  5: 'u',
  6: '9',
  7: 1,
  8: time,
  9: time,
  11: [pair('app', 'web')],
  12: [pair('a', 'b')],
  13: { 1: 'Service', 3: 'web', 4: 'u', 5: 'v1', 6: 1, 7: 1 },
  14: 'hold',
};
const reference = { 1: 'Pod', 2: 'ns', 3: 'p', 4: 'u', 5: 'v1', 6: '9', 7: 'path' };
const container = { 6: { 1: 'http', 3: 80, 4: 'UDP' }, 24: 'Always' };
const condition = { 1: 'Ready', 2: 'True', 4: time };
const address = { 1: '10.0.0.1', 2: reference, 3: 'host', 4: 'node' };
const SAMPLES: { kind: Kind; fields: Json; json: Json }[] = [
  {
    kind: podKind,
    json: rich.pod,
    fields: {
      1: meta,
      2: { 2: container, 10: 'node', 16: 'h', 17: 's', 20: container },
      3: { 1: 'Failed', 2: condition, 12: { 1: '10.0.0.1' } },
    },
  },
  {
    kind: nodeKind,
    json: aNode('n', { zone: 'a' }),
    fields: { 1: meta, 3: { 2: pair('cpu', { 1: '1500m' }), 4: condition } },
  },
  {
    kind: serviceKind,
    json: rich.services[0],
    fields: {
      1: meta,
      2: {
        1: { 1: 'p', 2: 'TCP', 3: 80, 4: { 1: 1, 2: 0, 3: 'http' }, 6: 'h2c' },
        2: pair('app', 'web'),
        3: 'None',
        4: 'ClusterIP',
        13: 1,
        19: 'IPv4',
        23: 'PreferClose',
      },
    },
  },
  {
    kind: endpointSliceKind,
    json: rich.slices[0],
    fields: {
      1: meta,
      2: {
        1: '10.0.0.1',
        2: { 1: 1, 2: 0, 3: 0 },
        3: 'h',
        4: reference,
        6: 'node',
        7: 'a',
        8: { 1: { 1: 'a' }, 2: { 1: 'node' } },
      },
      3: { 1: 'p', 2: 'TCP', 3: 80, 4: 'h2c' },
      4: 'IPv4',
    },
  },
  {
    kind: endpointsKind,
    json: rich.endpoints[0],
    fields: { 1: meta, 2: { 1: address, 2: address, 3: { 1: 'p', 2: 80, 3: 'TCP', 4: 'h2c' } } },
  },
];

const isTree = (value: Json) => typeof value === 'object' && value !== null && !Buffer.isBuffer(value);
const mapTree = (tree: Json, map: (part: Json) => Json): Json =>
  Array.isArray(tree) ? tree.map(map) : Object.fromEntries(Object.entries(tree).map(([key, part]) => [key, map(part)]));
const encode = (value: Json): Json => {
  if (!isTree(value)) return value;
  return Array.isArray(value) ? value.flat().map(encode) : message(mapTree(value, encode));
};

/** The tree with one of its parts, at any depth, replaced. The lengths around it stay right, so decoders get that far. */
function grafted(tree: Json, where: number, graft: Json): Json {
  let count = 0;
  const copy = (value: Json, at: number): Json =>
    mapTree(value, (part) => (count++ === at ? graft : isTree(part) ? copy(part, at) : part));
  copy(tree, -1);
  const at = where % count;
  count = 0;
  return copy(tree, at);
}

const anywhere = fc.noBias(fc.nat());
const noise = fc.uint8Array({ maxLength: 12 }).map((bytes) => Buffer.from(bytes));

describe.each(SAMPLES)('the decoders of $kind.kind', ({ kind, fields, json }) => {
  it('give a view or a DecodeError for any protobuf field, and never look outside the message', () => {
    const graft = fc.oneof(
      noise,
      fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n }),
      oneOf<Json>('', '1e999', '__proto__', [], {}),
    );
    fuzz(fc.tuple(anywhere, graft), ([where, part]) => {
      const bytes = encode(grafted(fields, where, part));
      const [first, second] = [0x00, 0xff].map((fill) => {
        const padded = Buffer.concat([Buffer.alloc(16, fill), bytes, Buffer.alloc(16, fill)]);
        return unlessRefused(DecodeError, () => kind.fromProtobuf!(padded, 16, 16 + bytes.length));
      });
      expect(first).toEqual(second);
      return first !== undefined;
    });
  });

  it('give a view or a DecodeError for any JSON value', () => {
    const graft = fc.oneof(
      fc.jsonValue({ maxDepth: 2 }),
      oneOf<Json>('+275760-09-14', '1e999', [null], [[]], { toString: 1 }),
    );
    fuzz(fc.tuple(anywhere, graft), ([where, part]) => {
      const view = unlessRefused(DecodeError, () => kind.fromJson(grafted(json, where, part)));
      expect(Object.values(view?.metadata.labels ?? {}).filter((value) => typeof value !== 'string')).toEqual([]);
      return view !== undefined;
    });
  });

  it('do not overflow the stack on deep JSON, wherever it is', () => {
    const deep = JSON.parse(`${'{"a":'.repeat(50_000)}1${'}'.repeat(50_000)}`);
    const views = Array.from({ length: 150 }, (_, where) =>
      unlessRefused(DecodeError, () => kind.fromJson(grafted(json, where, deep))),
    );
    expect(views).toContain(undefined);
  });
});

const pods = ['a', 'b', 'c'].map((name, index) => podMessage(name, `${index + 1}`, [['app', 'web']]));
const jsonPods = ['a', 'é', 'c'].map((name) => ({ metadata: { name, resourceVersion: '1', labels: { app: 'web' } } }));
const status = message({ 3: 'too old', 4: 'Expired', 5: message({ 4: message({ 1: 'Why' }), 5: 1 }), 6: 410 });
const line = (type: string, object: Json) => `${JSON.stringify({ type, object })}\n`;

describe.each([
  {
    type: 'protobuf',
    codec: protobufCodec,
    page: envelope(message({ 1: message({ 2: '9' }), 2: pods })),
    watch: Buffer.concat([frame('ADDED', pods[0]!), frame('BOOKMARK', pods[1]!), frame('ERROR', status)]),
  },
  {
    type: 'JSON',
    codec: jsonCodec,
    page: Buffer.from(JSON.stringify({ metadata: { resourceVersion: '9' }, items: jsonPods })),
    watch: Buffer.from(line('ADDED', jsonPods[0]) + line('BOOKMARK', jsonPods[1]) + line('ERROR', { code: 410 })),
  },
])('a damaged $type stream', ({ codec, page, watch }: { codec: Codec; page: Buffer; watch: Buffer }) => {
  /** Bytes put in, taken out or overwritten, and a size for the chunks. */
  const damage = (bytes: Buffer) => {
    const edit = fc.oneof(
      fc.tuple(anywhere, fc.nat(12), noise),
      fc.tuple(
        anywhere,
        fc.constant(1),
        fc.nat(127).map((byte) => Buffer.from([byte])),
      ),
    );
    const edited = edit.map(([where, cut, put]) => {
      const at = where % bytes.length;
      return Buffer.concat([bytes.subarray(0, at), put, bytes.subarray(at + cut)]);
    });
    return fc.tuple(edited, fc.integer({ min: 1, max: 64 }));
  };
  const feed = (decoder: { push(chunk: Buffer): void }, bytes: Buffer, size: number) => {
    for (let at = 0; at < bytes.length; at += size) decoder.push(bytes.subarray(at, at + size));
  };

  it('gives the same events and the same verdict, however it is cut into chunks', () => {
    fuzz(damage(watch), ([bytes, size]) => {
      const [whole, cut] = [bytes.length, size].map((chunk) => {
        const events: unknown[] = [];
        const frames = codec.events(podKind, (event) => events.push(event));
        return { events, complete: unlessRefused(DecodeError, () => (feed(frames, bytes, chunk), !frames.midFrame)) };
      });
      expect(cut).toEqual(whole);
      return whole?.complete === true;
    });
  });

  it('gives the same page or a DecodeError, however it is cut into chunks', () => {
    fuzz(damage(page), ([bytes, size]) => {
      const [whole, cut] = [bytes.length, size].map((chunk) => {
        const decoder = codec.page(podKind);
        return unlessRefused(DecodeError, () => (feed(decoder, bytes, chunk), decoder.end()));
      });
      expect(cut).toEqual(whole);
      return whole !== undefined;
    });
  });
});

it('a JSON page without end is refused', () => {
  const decoder = jsonCodec.page(podKind);
  const chunk = Buffer.alloc(2 ** 20, ' ');
  expect(() => Array.from({ length: 501 }, () => decoder.push(chunk))).toThrow('longer than 500 MiB');
});

// Copying the list for each item would take this far past the test's time-out.
it('a field that is repeated a million times is read in one pass', () => {
  const addresses = Buffer.alloc(2e6, message({ 12: '' }));
  expect(protobufCodec.object(podKind, envelope(message({ 3: addresses }))).ips).toHaveLength(1e6);
});
