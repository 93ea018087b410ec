import type { Endpoint, EndpointSlice } from '../../kinds/endpoint-slice.ts';
import { isReady } from '../endpoint-identity.ts';

/** What balancing needs to know of some endpoints without looking at each again. It covers the ready ones only. */
export interface HintSummary {
  readonly ready: number;
  /** One that has no zone. */
  readonly zoneless: Endpoint | undefined;
  /** Each is hinted to exactly one zone, and to no Node. */
  readonly complete: boolean;
  readonly byZone: ReadonlyMap<string, number>;
  /** The zones that are hinted an endpoint from another zone. */
  readonly borrowers: readonly string[];
}

const summaries = new WeakMap<EndpointSlice, HintSummary>();

export function summaryOfSlice(slice: EndpointSlice): HintSummary {
  let summary = summaries.get(slice);
  if (!summary) summaries.set(slice, (summary = hintSummary(slice.endpoints)));
  return summary;
}

export function hintSummary(endpoints: readonly Endpoint[]): HintSummary {
  const ready = endpoints.filter(isReady);
  const byZone = new Map<string, number>();
  const borrowers = new Set<string>();
  let complete = true;
  for (const endpoint of ready) {
    const zone = hintedZone(endpoint);
    if (zone === undefined) {
      complete = false;
      continue;
    }
    byZone.set(zone, (byZone.get(zone) ?? 0) + 1);
    if (zone !== endpoint.zone) borrowers.add(zone);
  }
  const zoneless = ready.find(({ zone }) => !zone);
  return { ready: ready.length, zoneless, complete, byZone, borrowers: [...borrowers] };
}

/** The one zone that an endpoint is hinted to, if that is its only hint. */
export function hintedZone({ hints }: Endpoint): string | undefined {
  return hints?.forZones?.length === 1 && !hints.forNodes ? hints.forZones[0]?.name : undefined;
}
