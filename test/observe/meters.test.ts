import { Registry } from 'prom-client';
import { expect, it } from 'vitest';
import { addMeter } from '../../src/observe/metrics/meters.ts';

function meterOf(type) {
  const registry = new Registry();
  const meter = addMeter(registry, { type, name: 'm', help: 'm', labels: ['side'], buckets: [1] });
  return { meter, scrape: () => registry.metrics() };
}

it.each([
  ['counter', 'm{side="a"} 300'],
  ['histogram', 'm_count{side="a"} 150'],
])('every scrape of a %s has each measurement once, with the labels that it was given', async (type, line) => {
  const { meter, scrape } = meterOf(type);
  const labels = { side: '' };
  for (let n = 0; n < 300; n++) meter(2, Object.assign(labels, { side: 'ab'[n % 2] }));
  for (const _ of [1, 2]) expect((await scrape()).split('\n')).toContain(line);
});

it.each([
  ['counter', -1, {}, 'cannot take -1'],
  ['histogram', Number.NaN, {}, 'cannot take NaN'],
  ['gauge', Infinity, {}, 'cannot be Infinity'],
  ['histogram', 1, { other: 'x' }, 'declares no label "other"'],
])('a %s refuses %d with %j at once, and is still scraped', async (type, value, labels, message) => {
  const { meter, scrape } = meterOf(type);
  expect(() => meter(value, labels)).toThrow(message);
  expect(await scrape()).toContain(`# TYPE m ${type}`);
});
