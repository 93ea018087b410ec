import fc from 'fast-check';
import { expect, test } from 'vitest';
import { timestamp } from '../../../src/kube/wire/timestamp.ts';

test('a timestamp reads as Date would write it, in whole seconds', () => {
  const times = fc.oneof(fc.integer({ min: -8e15, max: 8e15 }), fc.integer({ min: 17e11, max: 17e11 + 2e8 }));
  const plain = (ms) => new Date(Math.floor(ms / 1000) * 1000).toISOString().replace('.000', '');
  fc.assert(
    fc.property(times, (ms) => {
      expect(timestamp(ms)).toBe(plain(ms));
    }),
    { seed: 1, numRuns: 1000 },
  );
});
