import { expect, it } from 'vitest';
import { heapFlags } from '../../src/cli/tune-v8.ts';

const MIB = 2 ** 20;

it.each([
  [0, 300],
  [32, 100],
  [64, 50],
  [280, 30],
])('an old generation of %i MiB may grow by %i per cent', (old, percent) => {
  expect(heapFlags(0, old * MIB).old).toBe(`--heap-growing-percent=${percent}`);
});

it('the young generation stops growing at 8 MiB', () => {
  expect([4, 8].map((young) => heapFlags(young * MIB, 0).young.at(-1))).toEqual(['2', '1']);
});
