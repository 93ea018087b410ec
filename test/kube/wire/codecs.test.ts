import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { endpointSliceKind } from '../../../src/kube/kinds/endpoint-slice.ts';
import { endpointsKind } from '../../../src/kube/kinds/endpoints.ts';
import { nodeKind } from '../../../src/kube/kinds/node.ts';
import { podKind } from '../../../src/kube/kinds/pod.ts';
import { serviceKind } from '../../../src/kube/kinds/service.ts';
import type { Kind } from '../../../src/kube/kind.ts';
import type { Codec } from '../../../src/kube/wire/codec.ts';
import { DecodeError } from '../../../src/kube/wire/decode-error.ts';
import { jsonCodec } from '../../../src/kube/wire/json-codec.ts';
import { protobufCodec } from '../../../src/kube/wire/protobuf-codec.ts';
import { ProtobufReader } from '../../../src/kube/wire/protobuf-reader.ts';
import { envelope, frame, message, podMessage } from './encode.ts';

const seeded = { seed: 7, numRuns: 300 };
const names = ['a', 'é'.repeat(150), 'c'];
const pods = names.map((name, index) => podMessage(name, `${index + 1}`, [['app', 'web']]));
const jsonPods = names.map((name, index) => ({ metadata: { name, resourceVersion: `${index + 1}` } }));
const protobufPage = envelope(message({ 1: message({ 2: '9', 3: 'more' }), 2: pods }));
const protobufEvents = Buffer.concat(pods.map((pod) => frame('ADDED', pod)));
const chunkSizes = fc.array(fc.integer({ min: 1, max: 300 }), { minLength: 1 });

/** Each chunk is wiped once pushed, unless the decoder is one that keeps them. */
function feed(decoder: { push(chunk: Buffer): void }, bytes: Buffer, sizes = [bytes.length], wipe = false) {
  for (let at = 0, index = 0; at < bytes.length; index++) {
    const chunk = Buffer.from(bytes.subarray(at, (at += sizes[index % sizes.length]!)));
    decoder.push(chunk);
    if (wipe) chunk.fill(0);
  }
}

function readPage(codec: Codec, bytes: Buffer, sizes?: number[], kind: Kind = podKind) {
  const decoder = codec.page(kind);
  feed(decoder, bytes, sizes);
  return decoder.end();
}

describe.each([
  { type: 'protobuf', codec: protobufCodec, page: protobufPage, events: protobufEvents },
  {
    type: 'JSON',
    codec: jsonCodec,
    page: Buffer.from(JSON.stringify({ metadata: { resourceVersion: '9', continue: 'more' }, items: jsonPods })),
    events: Buffer.from(jsonPods.map((object) => `${JSON.stringify({ type: 'ADDED', object })}\n\n`).join('')),
  },
])('the $type codec', ({ codec, page, events }) => {
  it('reads a page however it is cut into chunks', () => {
    fc.assert(
      fc.property(chunkSizes, (sizes) => {
        const items = names.map((name) => ({ metadata: { name } }));
        expect(readPage(codec, page, sizes)).toMatchObject({ items, resourceVersion: '9', continueToken: 'more' });
      }),
      seeded,
    );
  });

  it('reads a watch however it is cut into chunks, and retains none', () => {
    fc.assert(
      fc.property(chunkSizes, (sizes) => {
        const seen: unknown[] = [];
        const frames = codec.events(podKind, (event) => seen.push(event));
        feed(frames, events, sizes, true);
        expect(seen).toMatchObject(names.map((name) => ({ type: 'ADDED', view: { metadata: { name } } })));
        expect(frames.midFrame).toBe(false);
      }),
      seeded,
    );
  });

  it('never takes a page that was cut short for a shorter list', () => {
    // The last four bytes of an envelope are two empty fields.
    for (let length = 0; length < page.length - 4; length++) {
      expect(() => readPage(codec, page.subarray(0, length))).toThrow(DecodeError);
    }
  });

  it('refuses a frame without end', () => {
    const frames = codec.events(podKind, () => {});
    const chunk = Buffer.alloc(2 ** 20, 'x');
    expect(() => Array.from({ length: 33 }, () => frames.push(chunk))).toThrow(DecodeError);
  });

  it('meets damaged bytes with a DecodeError and nothing worse', () => {
    const kinds = fc.constantFrom<Kind>(podKind, nodeKind, serviceKind, endpointSliceKind, endpointsKind);
    const damages = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { minLength: 1, maxLength: 4 });
    const outcomes = new Set<unknown>();
    const attempt = (original: Buffer, damage: [number, number][], decode: (bytes: Buffer) => unknown) => {
      const bytes = Buffer.from(original);
      for (const [at, byte] of damage) bytes[at % bytes.length] = byte;
      try {
        decode(bytes);
      } catch (error) {
        outcomes.add((error as Error).name);
      }
    };
    for (const [kind, damage] of fc.sample(fc.tuple(kinds, damages), { ...seeded, numRuns: 5000 })) {
      attempt(page, damage, (bytes) => readPage(codec, bytes, [97], kind));
      attempt(events, damage, (bytes) => codec.events(kind, () => {}).push(bytes));
    }
    expect([...outcomes]).toEqual(['DecodeError']);
  });
});

describe('protobuf', () => {
  const first = (bytes: Buffer) => {
    const reader = new ProtobufReader(bytes, 0, bytes.length);
    reader.next();
    return reader;
  };

  it('reads every safe integer exactly, negative ones too', () => {
    const integers = fc.oneof(fc.maxSafeInteger(), fc.integer(), fc.constantFrom(2 ** 31, 2 ** 32 - 1, 2 ** 32, -1));
    fc.assert(
      fc.property(integers, (value) => {
        expect(first(message({ 1: value })).integer()).toBe(value);
      }),
      seeded,
    );
  });

  it('skips unknown fields of every wire type', () => {
    const fixed = Buffer.from([0x79, ...Array(8).fill(255), 0x7d, ...Array(4).fill(255)]);
    const bytes = Buffer.concat([fixed, message({ 900: 'new', 901: 2n ** 63n }), pods[0]!]);
    expect(protobufCodec.object(podKind, envelope(bytes))).toStrictEqual(
      protobufCodec.object(podKind, envelope(pods[0]!)),
    );
  });

  it.each([
    ['a length past the end', [0x0a, 5, 1], 'overruns'],
    ['a negative length', [0x0a, ...Array(9).fill(255), 1], 'overruns'],
    ['an endless number', [0x08, ...Array(12).fill(255)], 'no end'],
    ['field number 0', [0x02, 0], 'no valid number'],
    ['a group', [0x0b], 'unknown wire type'],
  ])('refuses %s', (_what, bytes, cause) => {
    expect(() => first(Buffer.from(bytes))).toThrow(cause);
  });

  it('never reads past a message into its neighbour', () => {
    expect(() => new ProtobufReader(Buffer.from([0x08, 0x01]), 0, 1).next()).toThrow('no end');
  });

  it('refuses a timestamp that no date can express', () => {
    expect(() => first(message({ 1: message({ 1: 2n ** 60n }) })).seconds()).toThrow('out of range');
  });

  it('passes on no event from a frame that was cut and joined to the next', () => {
    const whole = frame('ADDED', pods[0]!);
    for (let length = 1; length < whole.length - 2; length++) {
      const seen: unknown[] = [];
      const spliced = Buffer.concat([whole.subarray(0, length), frame('ADDED', pods[1]!)]);
      try {
        protobufCodec.events(podKind, (event) => seen.push(event)).push(spliced);
      } catch {}
      expect(seen).toEqual([]);
    }
  });

  it('takes `__proto__` for an ordinary label key', () => {
    const pod = protobufCodec.object(podKind, envelope(podMessage('p', '1', [['__proto__', 'x']])));
    expect(Object.entries(pod.metadata.labels)).toEqual([['__proto__', 'x']]);
  });

  it('shares equal labels and ports between Pods', () => {
    const [a, b] = pods.map((pod) => protobufCodec.object(podKind, envelope(pod)));
    expect(a!.metadata.labels).toBe(b!.metadata.labels);
    expect(a!.ports).toBe(b!.ports);
  });
});
