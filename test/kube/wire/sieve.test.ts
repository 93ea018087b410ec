import fc from 'fast-check';
import { PbfWriter } from 'pbf';
import { expect, test } from 'vitest';
import { ProtobufReader } from '../../../src/kube/wire/protobuf-reader.ts';
import * as pb from '../../../src/kube/wire/protobuf-types.ts';
import * as sieve from '../../../src/kube/wire/sieve.ts';

const item = { name: [1, pb.text], ready: [2, pb.flag], at: [3, pb.time] } as const;
const READ = sieve.message({ name: [1, pb.text], items: [2, sieve.listOf(sieve.message(item))] });
const WHOLE = pb.message({ name: [1, pb.text], items: [2, pb.listOf(pb.message({ ...item, noise: [4, pb.text] }))] });

function read(object) {
  const writer = new PbfWriter();
  WHOLE.write(writer, 1, object as never);
  const bytes = Buffer.from(writer.finish());
  const reader = new ProtobufReader(bytes, 0, bytes.length);
  reader.next();
  return { key: sieve.keyOf(READ, reader.message()), fields: JSON.stringify(READ.read(reader)) };
}

test('two messages have one key exactly if they are read alike', () => {
  const name = fc.constantFrom('', 'a', '\x01\x02', '\x02');
  const some = { requiredKeys: [] };
  const items = fc.array(fc.record({ name, ready: fc.boolean(), noise: fc.string() }, some), { maxLength: 2 });
  const all = fc.sample(fc.record({ name, items }, some), { seed: 1, numRuns: 2000 }).map(read);
  const count = (of) => new Set(all.map(of)).size;
  const pairs = count(({ key, fields }) => `${key} ${fields}`);
  expect(pairs).toBeGreaterThan(100);
  expect([count(({ key }) => key), count(({ fields }) => fields)]).toEqual([pairs, pairs]);
});

test('a message that is long, or has a time, has no key', () => {
  for (const items of [[{ name: 'x'.repeat(3000) }], [{ at: '2025-01-01T00:00:00Z' }, { name: 'a' }]])
    expect(read({ items }).key).toBeUndefined();
});
