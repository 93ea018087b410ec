import type { Endpoint, EndpointSlice } from '../../kinds/endpoint-slice.ts';
import { isReady } from '../endpoint-identity.ts';
import { type Packing, reopen } from '../pack.ts';
import { balanceZones } from './balance-zones.ts';
import { hintSummary, summaryOfSlice } from './hint-summary.ts';
import { withHints } from './with-hints.ts';
import type { ZoneRatios } from './zone-capacity.ts';
import { enoughEndpoints, type Quota, zoneQuotas } from './zone-quotas.ts';

type FixedRule = 'none' | 'sameZone' | 'sameNode';

/** How ready endpoints are hinted: by a fixed rule, or in proportion to the zones' capacity. */
export type HintPolicy = FixedRule | ZoneRatios;

const HINTED: Record<FixedRule, (endpoint: Endpoint) => Endpoint> = {
  none: (endpoint) => withHints(endpoint),
  sameZone: (endpoint) => withHints(endpoint, endpoint.zone),
  sameNode: (endpoint) => withHints(endpoint, endpoint.zone, endpoint.nodeName),
};

/** The rule that a slice is known to follow, so that it is checked only once. */
const followed = new WeakMap<EndpointSlice, FixedRule>();

/**
 * Sets the hints in the packing's drafts, and turns into drafts the untouched slices whose hints cannot stand.
 * Where hints in proportion are asked for and impossible, it removes them all and returns the reason.
 */
export function applyHints(packing: Packing, policy: HintPolicy): string | undefined {
  if (typeof policy === 'string') {
    applyRule(packing, policy);
    return undefined;
  }
  const quotas = quotasOrObstacle(packing, policy);
  if (typeof quotas === 'string') {
    applyRule(packing, 'none');
    return quotas;
  }
  balanceZones(packing, quotas);
  return undefined;
}

function applyRule(packing: Packing, rule: FixedRule): void {
  const hinted = HINTED[rule];
  // A stray hint on an unready endpoint does no harm, unless there should be none at all.
  const stands = (endpoint: Endpoint): boolean =>
    (rule !== 'none' && !isReady(endpoint)) || hinted(endpoint) === endpoint;
  packing.untouched = packing.untouched.filter((slice) => {
    if (followed.get(slice) === rule) return true;
    const follows = slice.endpoints.every(stands);
    if (follows) followed.set(slice, rule);
    else packing.drafts.push(reopen(slice));
    return follows;
  });
  for (const draft of packing.drafts) {
    draft.endpoints = draft.endpoints.map((endpoint) => (isReady(endpoint) ? hinted(endpoint) : withHints(endpoint)));
  }
}

function quotasOrObstacle({ drafts, untouched }: Packing, capacity: ZoneRatios): Map<string, Quota> | string {
  if ('unknown' in capacity) return capacity.unknown;
  const summaries = [...untouched.map(summaryOfSlice), ...drafts.map(({ endpoints }) => hintSummary(endpoints))];
  const ready = summaries.reduce((sum, summary) => sum + summary.ready, 0);
  const quotas = zoneQuotas(capacity.ratios, ready);
  if (!quotas) {
    const enough = enoughEndpoints(capacity.ratios, ready);
    return `${ready} ready endpoints cannot be shared among ${capacity.ratios.size} zones without overload; ${enough} can`;
  }
  const zoneless = summaries.find((summary) => summary.zoneless)?.zoneless;
  if (!zoneless) return quotas;
  return `every ready endpoint needs a zone, and ${zoneless.targetRef?.name ?? zoneless.addresses[0]} has none`;
}
