import { expect, it } from 'vitest';
import { BoundedCache } from '../../src/kube/bounded-cache.ts';

it('keeps what is in use and forgets the rest', () => {
  const cache = new BoundedCache<number>(10_000);
  cache.add('used', -1);
  for (let n = 0; n < 1000; n++) {
    cache.add(`key-${n}`, n);
    expect(cache.get('used')).toBe(-1);
  }
  expect(cache.get('key-999')).toBe(999);
  expect(cache.get('key-800')).toBeUndefined();
});

it('does not keep an entry that would crowd out all others', () => {
  const cache = new BoundedCache<number>(1000);
  expect(cache.add('x'.repeat(600), 1)).toBe(1);
  expect(cache.get('x'.repeat(600))).toBeUndefined();
});

it('gives back the room of a deleted entry', () => {
  const cache = new BoundedCache(1000);
  cache.add('kept', 1);
  for (let n = 0; n < 100; n++) {
    cache.add(`passing-${n}`, n);
    cache.delete(`passing-${n}`);
  }
  expect([cache.get('kept'), cache.get('passing-99')]).toEqual([1, undefined]);
});
