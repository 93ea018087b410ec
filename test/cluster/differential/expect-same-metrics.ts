import { expect } from 'vitest';
import { eventually } from '../control-plane.ts';
import type { Metrics } from '../harness/metrics.ts';
import type { Stage } from './stage.ts';

/** What a dashboard relies on: each family's type, each series' name and label keys, and each bucket. */
function shapeOf({ types, samples }: Metrics, prefix: string): string[] {
  const series = samples.map(({ name, labels }) => {
    const keys = Object.keys(labels).map((key) => (key === 'le' ? `le=${Number(labels.le)}` : key));
    return `${name}{${keys.sort().join()}}`;
  });
  const families = [...types].map(([name, type]) => `${name} ${type}`);
  return [...new Set([...families, ...series])].filter((line) => line.startsWith(prefix)).sort();
}

/**
 * Runs `act`, then requires every stock metric with this prefix of troupe too, and the same growth of both programs'
 * series in `growth`, which are written without the prefix, as `name` or `name label=value`.
 */
export async function expectSameMetrics(
  { sides }: Stage,
  prefix: string,
  growth: Record<string, number>,
  act: () => Promise<unknown>,
): Promise<void> {
  const scrape = () => Promise.all(sides.map(({ process }) => process!.metrics()));
  const read = (metrics: Metrics, series: string) => {
    const [name, ...labels] = series.split(' ');
    return metrics.sum(prefix + name, Object.fromEntries(labels.map((label) => label.split('='))));
  };
  const before = await scrape();
  await act();
  await eventually(async () => {
    const after = await scrape();
    const [stock = [], troupe = []] = after.map((metrics) => shapeOf(metrics, prefix));
    expect(stock).not.toEqual([]);
    expect(stock.filter((line) => !troupe.includes(line))).toEqual([]);
    for (const [index, metrics] of after.entries()) {
      const grown = Object.keys(growth).map((key) => [key, read(metrics, key) - read(before[index]!, key)]);
      expect(Object.fromEntries(grown), `the metrics of ${sides[index]!.runner}`).toEqual(growth);
    }
  });
}
