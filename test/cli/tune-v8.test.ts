import { expect, it } from 'vitest';
import { flagsFor } from '../../src/cli/tune-v8.ts';

const MIB = 2 ** 20;
const flags = (given) =>
  flagsFor({
    isLight: false,
    isListing: false,
    youngBytes: 4 * MIB,
    oldBytes: 18 * MIB,
    nodeVersion: '20.19.0',
    ...given,
  }).join(' ');

it('holds the heap tighter for light work', () => {
  expect(flags({ isLight: true })).toContain('--heap-growing-percent=50 --semi-space-growth-factor=1');
  expect(flags({})).toContain('--heap-growing-percent=120 --semi-space-growth-factor=2');
  expect(flags({ oldBytes: 100 * MIB })).toContain('--heap-growing-percent=30 ');
  expect(flags({ oldBytes: 300 * MIB })).toContain('--heap-growing-percent=6 ');
});

it('leaves a young generation alone whose size was given', () => {
  expect(flags({ youngBytes: undefined })).not.toContain('semi-space');
});

it("steers only Node 20's optimiser, and only after the lists", () => {
  expect(flags({ isLight: true })).toMatch(/ --no-turbofan$/);
  expect(flags({})).toMatch(/ --turbofan --interrupt-budget=30000$/);
  for (const isLight of [true, false]) {
    expect(flags({ isLight, isListing: true })).not.toMatch(/turbofan|budget/);
    expect(flags({ isLight, nodeVersion: '24.16.0' })).not.toMatch(/turbofan|budget/);
  }
});
