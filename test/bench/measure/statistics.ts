const ascending = (values: number[]) => values.toSorted((a, b) => a - b);

/** By nearest rank. */
export const percentile = (values: number[], percent: number): number =>
  ascending(values)[Math.ceil((values.length * percent) / 100) - 1]!;

export function median(values: number[]): number {
  const sorted = ascending(values);
  const middle = (sorted.length - 1) / 2;
  return (sorted[Math.floor(middle)]! + sorted[Math.ceil(middle)]!) / 2;
}

/** Each figure's median over the runs. */
export function medians<K extends string>(runs: Record<K, number>[]): Record<K, number> {
  const keys = Object.keys(runs[0]!) as K[];
  return Object.fromEntries(keys.map((key) => [key, median(runs.map((run) => run[key]))])) as Record<K, number>;
}
