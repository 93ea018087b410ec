/** How many ready endpoints a zone should be hinted, and how many it may be. */
export interface Quota {
  readonly target: number;
  readonly max: number;
}

/** An endpoint may carry 20% more than an even load. Multiplying by the inverse rounds as the stock controller does. */
const LEAST_SHARE = 1 / 1.2;

/** Splits `ready` endpoints among the zones. Undefined if some zone would be overloaded. */
export function zoneQuotas(ratios: ReadonlyMap<string, number>, ready: number): Map<string, Quota> | undefined {
  const zones = [...ratios].map(([zone, ratio]) => {
    const share = ratio * ready;
    return { zone, share, min: Math.ceil(share * LEAST_SHARE) };
  });
  const spare = zones.reduce((left, { min }) => left - min, ready);
  if (ready < zones.length || spare < 0) return undefined;
  return new Map(zones.map(({ zone, share, min }) => [zone, { target: Math.max(share, min), max: min + spare }]));
}

/** The least number of ready endpoints above `ready` that can be split. Six for each zone always can. */
export function enoughEndpoints(ratios: ReadonlyMap<string, number>, ready: number): number {
  let enough = ready + 1;
  while (!zoneQuotas(ratios, enough)) enough++;
  return enough;
}
