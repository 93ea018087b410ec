import { expect, it } from 'vitest';
import { toMillis } from '../../../src/kube/kinds/quantity.ts';

it.each([
  ['', 0],
  ['2', 2000],
  ['1500m', 1500],
  ['0.5', 500],
  ['.5', 500],
  ['+2.', 2000],
  ['4.03', 4030],
  ['1e3', 1_000_000],
  ['1E-3', 1],
  ['1k', 1_000_000],
  ['1.5Ki', 1_536_000],
  ['1500001u', 1501],
  ['1n', 1],
  ['-1500m', -1500],
  ['0e999999999', 0],
  ['1e-999999999', 1],
  ['1E', Number.MAX_SAFE_INTEGER],
  ['1e999999999', Number.MAX_SAFE_INTEGER],
])('takes "%s" for exactly %d thousandths', (quantity, millis) => {
  expect(toMillis(quantity)).toBe(millis);
});

it.each(['m', '.', '1 m', '1ki', 'four', '1e'])('refuses "%s"', (quantity) => {
  expect(() => toMillis(quantity)).toThrow(`a quantity must be a number such as 2 or 1500m, not "${quantity}"`);
});
