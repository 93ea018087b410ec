import { expect, it } from 'vitest';
import { InputError } from '../../src/base/input-error.ts';
import { matchesLabelSelector, parseLabelSelector } from '../../src/base/label-selector.ts';

const LABELS = { app: 'web', 'example.com/tier': 'a', blank: '', rank: '7' };

it.each([
  ['', true],
  ['app=web', true],
  [' app == web , rank ', true],
  ['app=web,rank=8', false],
  ['app!=web', false],
  ['absent!=web', true],
  ['example.com/tier in (a, b)', true],
  ['example.com/tier notin (a)', false],
  ['absent notin (a)', true],
  ['blank=', true],
  ['absent=', false],
  ['!app', false],
  ['rank>6,rank<8', true],
  ['rank>7', false],
  ['app>1', false],
  ['constructor', false],
  ['!constructor', true],
])('judges %j as %s', (text, matches) => {
  expect(matchesLabelSelector(parseLabelSelector(text), LABELS)).toBe(matches);
});

it.each([
  ['a b', 3],
  ['a=b,', 5],
  ['a in b', 6],
  ['a in (b', 8],
  ['-a=b', 1],
  ['a>x', 3],
  [`a=${'x'.repeat(64)}`, 3],
])('refuses %j, naming column %i', (text, column) => {
  expect(() => parseLabelSelector(text)).toThrow(InputError);
  expect(() => parseLabelSelector(text)).toThrow(`at column ${column}:`);
});
