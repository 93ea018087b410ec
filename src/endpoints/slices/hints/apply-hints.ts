import { type Steps, strides } from '../../../base/steps.ts';
import type { Endpoint } from '../../../kube/kinds/endpoint-slice.ts';
import { isReady } from '../endpoint-identity.ts';
import { type Packing, reopen, unsettle } from '../pack.ts';
import { balanceZones } from './balance-zones.ts';
import { type FixedRule, HintSummary, summaryOfSlice } from './hint-summary.ts';
import { withHints } from './with-hints.ts';
import type { ZoneRatios } from './zone-capacity.ts';
import { enoughEndpoints, type Quota, zoneQuotas } from './zone-quotas.ts';

/** How ready endpoints are hinted: by a fixed rule, or in proportion to the zones' capacity. */
export type HintPolicy = FixedRule | ZoneRatios;

const HINTED: Record<FixedRule, (endpoint: Endpoint) => Endpoint> = {
  none: (endpoint) => withHints(endpoint),
  sameZone: (endpoint) => withHints(endpoint, endpoint.zone),
  sameNode: (endpoint) => withHints(endpoint, endpoint.zone, endpoint.nodeName),
};

/**
 * Sets the hints in the packing's drafts, and turns into drafts the untouched slices whose hints cannot stand.
 * Where hints in proportion are asked for and impossible, it removes them all and returns the reason.
 */
export function* applyHints(packing: Packing, policy: HintPolicy): Steps<string | undefined> {
  if (typeof policy === 'string') {
    yield* applyRule(packing, policy);
    return undefined;
  }
  const quotas = quotasOrObstacle(packing, policy);
  if (typeof quotas === 'string') {
    yield* applyRule(packing, 'none');
    return quotas;
  }
  yield* balanceZones(packing, quotas);
  return undefined;
}

function* applyRule(packing: Packing, rule: FixedRule): Steps<void> {
  const [hinted, due] = [HINTED[rule], strides()];
  if (packing.settled?.hints.breaking[rule]) unsettle(packing);
  packing.untouched = packing.untouched.filter((slice) => {
    const follows = summaryOfSlice(slice).breaking[rule] === 0;
    if (!follows) packing.drafts.push(reopen(slice));
    return follows;
  });
  for (const draft of packing.drafts) {
    draft.endpoints = draft.endpoints.map((endpoint) => (isReady(endpoint) ? hinted(endpoint) : withHints(endpoint)));
    if (due(draft.endpoints.length)) yield;
  }
}

function quotasOrObstacle({ drafts, untouched, settled }: Packing, capacity: ZoneRatios): Map<string, Quota> | string {
  if ('unknown' in capacity) return capacity.unknown;
  const summaries = [...untouched.map(summaryOfSlice), ...drafts.map(({ endpoints }) => new HintSummary(endpoints))];
  if (settled) summaries.push(settled.hints);
  const ready = summaries.reduce((sum, summary) => sum + summary.ready, 0);
  const quotas = zoneQuotas(capacity.ratios, ready);
  if (!quotas) {
    const enough = enoughEndpoints(capacity.ratios, ready);
    return `${ready} ready endpoints cannot be shared among ${capacity.ratios.size} zones without overload; ${enough} can`;
  }
  const zoneless = summaries.reduce((sum, summary) => sum + summary.zoneless, 0);
  return zoneless === 0 ? quotas : `every ready endpoint needs a zone, which is missing for ${zoneless} of ${ready}`;
}
