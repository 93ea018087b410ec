// The work that a parser does is counted, not timed, and must stay in proportion to its input.
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { LabelSelectorError, parseLabelSelector } from '../../src/base/label-selector.ts';
import { endpointSliceKind } from '../../src/kube/kinds/endpoint-slice.ts';
import { endpointsKind } from '../../src/kube/kinds/endpoints.ts';
import { nodeKind } from '../../src/kube/kinds/node.ts';
import { podKind } from '../../src/kube/kinds/pod.ts';
import { serviceKind } from '../../src/kube/kinds/service.ts';
import { NO_STATUS, refusal } from '../../src/kube/refusal.ts';
import { DecodeError } from '../../src/kube/wire/decode-error.ts';
import { jsonCodec } from '../../src/kube/wire/json-codec.ts';
import { protobufCodec } from '../../src/kube/wire/protobuf-codec.ts';
import { ProtobufReader } from '../../src/kube/wire/protobuf-reader.ts';
import { envelope, frame, message, podMessage } from '../kube/wire/encode.ts';
import { damaged, seeded, unlessRefused } from './outcomes.ts';

const oneOf = fc.constantFrom;
const fewer = { ...seeded, numRuns: seeded.numRuns / 10 };

/** Each is a prototype, a method, and the units of work of a call, given its receiver, arguments and result. */
const METERS = [
  [ProtobufReader.prototype, 'next', () => 1],
  [Buffer.prototype, 'copy', (_bytes, _args, copied) => copied],
  [Buffer.prototype, 'toString', (_bytes, _args, text) => text.length],
  [Buffer.prototype, 'indexOf', (bytes, [, from = 0], at) => (at < 0 ? bytes.length : at + 1) - from],
  [RegExp.prototype, 'exec', ({ global }, [text], match) => 1 + (global ? (match?.[0].length ?? 0) : text.length)],
  [Array.prototype, 'includes', (items) => items.length],
];

/** Stops `parse` as soon as it has done more than `limit` units, so that a loop without end fails too. */
function expectWorkWithin(limit: number, parse: () => unknown): void {
  let work = 0;
  const restores = METERS.map(([prototype, method, cost]) => {
    const original = prototype[method];
    prototype[method] = function (...args) {
      const result = original.apply(this, args);
      if ((work += cost(this, args, result)) > limit) throw new RangeError(`over ${limit} units of work`);
      return result;
    };
    return () => (prototype[method] = original);
  });
  try {
    parse();
  } finally {
    for (const restore of restores) restore();
  }
  expect(work).toBeGreaterThan(0);
}

describe.each([podKind, nodeKind, serviceKind, endpointSliceKind, endpointsKind])('a $kind in protobuf', (kind) => {
  const field = oneOf(1, 1, 2, 2, 3, 3, 4, 6, 8, 11, 12, 13, 17, 20);
  const leaf = fc.oneof(
    oneOf('', 'Ready', 'cpu', 'a'),
    fc.uint8Array({ maxLength: 4 }).map((bytes) => Buffer.from(bytes)),
  );
  const wrap = (path, value) => path.reduceRight((inner, number) => message({ [number]: inner }), value);
  const part = fc
    .tuple(fc.array(field, { minLength: 1, maxLength: 3 }), leaf)
    .map(([path, value]) => wrap(path, value));
  /** A few fields, repeated in turn hundreds of times at some depth. */
  const repetitive = fc
    .tuple(fc.array(field, { maxLength: 3 }), fc.array(part, { minLength: 1, maxLength: 3 }))
    .map(([path, parts]) => wrap(path, Buffer.concat(Array(300).fill(parts).flat())));

  it('is decoded or refused in work that follows its length', () => {
    fc.assert(
      fc.property(repetitive, (bytes) =>
        expectWorkWithin(8 * bytes.length, () =>
          unlessRefused(DecodeError, () => kind.fromProtobuf(bytes, 0, bytes.length)),
        ),
      ),
      fewer,
    );
  });
});

describe('a stream of long and short frames, in small chunks', () => {
  const pod = (size) => podMessage('a', '1', [['app', 'x'.repeat(size)]]);
  const line = (size) => `${JSON.stringify({ type: 'ADDED', object: { metadata: { name: 'x'.repeat(size) } } })}\n`;
  const sizes = fc.array(oneOf(0, 10, 5000), { minLength: 1, maxLength: 6 });
  it.each([
    ['a JSON watch', () => jsonCodec.events(podKind, () => {}), (all) => Buffer.from(all.map(line).join(''))],
    [
      'a protobuf watch',
      () => protobufCodec.events(podKind, () => {}),
      (all) => Buffer.concat(all.map((size) => frame('ADDED', pod(size)))),
    ],
    ['a protobuf page', () => protobufCodec.page(podKind), (all) => envelope(message({ 2: all.map(pod) }))],
  ])('is split or refused in work that follows its length: %s', (_, open, encode) => {
    const damage = fc.tuple(fc.noBias(fc.nat()), fc.nat(255));
    fc.assert(
      fc.property(sizes, fc.integer({ min: 3, max: 40 }), damage, (all, chunk, [where, byte]) => {
        const [bytes, decoder] = [encode(all), open()];
        bytes[4 + (where % (bytes.length - 4))] = byte;
        const feed = () => {
          for (let at = 0; at < bytes.length; at += chunk) decoder.push(bytes.subarray(at, at + chunk));
        };
        expectWorkWithin(8 * bytes.length, () => unlessRefused(DecodeError, feed));
      }),
      fewer,
    );
  });
});

it('a long selector is read or refused in work that follows its length', () => {
  const many = (each) => Array.from({ length: 300 }, (_, at) => each(at)).join();
  const long = oneOf(
    `app in (${many((at) => `v${at}`)})`,
    many((at) => `a.b/k${at}!=v`),
    many((at) => `k>${at}`),
  );
  fc.assert(
    fc.property(damaged(long, '!=<>(),/.a9'), (text) =>
      expectWorkWithin(8 * text.length, () => unlessRefused(LabelSelectorError, () => parseLabelSelector(text))),
    ),
    fewer,
  );
});

it.each(['pods', 'secrets'])("only the start of a webhook's long refusal of %s is searched", (plural) => {
  const resource = { apiVersion: 'v1', kind: plural === 'pods' ? 'Pod' : 'Secret', plural, namespaced: true };
  const denial = 'User "a" cannot create resource "things"';
  const status = { ...NO_STATUS, code: 403, message: 'User "'.repeat(170_000) + denial };
  expect(refusal({ verb: 'create', resource, namespace: 'ns', name: 'a' }, status).message).not.toContain('things');
});
