import type { Endpoint, EndpointSlice } from '../../../kube/kinds/endpoint-slice.ts';
import { isReady } from '../endpoint-identity.ts';
import { Tally } from '../../../base/tally.ts';
import { hasHints } from './with-hints.ts';

export type FixedRule = 'none' | 'sameZone' | 'sameNode';

/** What hinting needs to know of some endpoints without looking at each again. All are counts, so summaries add up. */
export class HintSummary {
  ready = 0;
  /** Ready, and without a zone. */
  zoneless = 0;
  /** Ready, and hinted otherwise than to exactly one zone. */
  unassigned = 0;
  /** The other ready ones, by the zone that they are hinted to. */
  readonly byZone = new Tally();
  /** How many break each rule. A stray hint on an unready endpoint does no harm, unless there should be none at all. */
  readonly breaking: Record<FixedRule, number> = { none: 0, sameZone: 0, sameNode: 0 };

  constructor(endpoints: readonly Endpoint[] = []) {
    for (const endpoint of endpoints) {
      if (!hasHints(endpoint)) this.breaking.none++;
      if (!isReady(endpoint)) continue;
      const { zone, nodeName } = endpoint;
      const hinted = hintedZone(endpoint);
      this.ready++;
      if (!zone) this.zoneless++;
      if (!hasHints(endpoint, zone)) this.breaking.sameZone++;
      if (!hasHints(endpoint, zone, nodeName)) this.breaking.sameNode++;
      if (hinted === undefined) this.unassigned++;
      else this.byZone.add(hinted, 1);
    }
  }

  add(other: HintSummary, sign: 1 | -1): void {
    this.ready += sign * other.ready;
    this.zoneless += sign * other.zoneless;
    this.unassigned += sign * other.unassigned;
    this.byZone.addAll(other.byZone, sign);
    for (const rule of ['none', 'sameZone', 'sameNode'] as const) this.breaking[rule] += sign * other.breaking[rule];
  }
}

const summaries = new WeakMap<EndpointSlice, HintSummary>();

/** Shared, so never added to. */
export function summaryOfSlice(slice: EndpointSlice): HintSummary {
  let summary = summaries.get(slice);
  if (!summary) summaries.set(slice, (summary = new HintSummary(slice.endpoints)));
  return summary;
}

/** The one zone that an endpoint is hinted to, if that is its only hint. */
export function hintedZone({ hints }: Endpoint): string | undefined {
  return hints?.forZones?.length === 1 && !hints.forNodes ? hints.forZones[0]?.name : undefined;
}
