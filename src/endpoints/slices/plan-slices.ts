import { STRIDE, type Steps } from '../../base/steps.ts';
import type { EndpointSlice } from '../../kube/kinds/endpoint-slice.ts';
import type { Update } from '../../kube/changeset.ts';
import { applyHints, type HintPolicy } from './hints/apply-hints.ts';
import { isPlaceholder, type Packing } from './pack.ts';
import { portSetKey } from './port-set.ts';
import {
  fitsTemplate,
  isOwnedBy,
  newSlice,
  overwritten,
  type SliceManifest,
  type SliceTemplate,
} from './slice-template.ts';
import type { SliceChangeset } from './write-order.ts';

export interface SliceRequest {
  readonly template: SliceTemplate;
  /** The manager's slices for this Service, of any family and owner. */
  readonly slices: readonly EndpointSlice[];
  /** Slices of other families are deleted. */
  readonly families: readonly string[];
  /** Places the family's endpoints, given its slices. */
  pack(family: string, slices: readonly EndpointSlice[]): Steps<Packing>;
  /** A family without endpoints gets one empty slice, which tells consumers that it was looked at. */
  readonly placeholder?: boolean;
  readonly hints?: HintPolicy;
  /** Stamped on the slices that are written anyway. */
  readonly triggerTime?: string;
  readonly withoutAdding?: boolean;
}

/** What a changeset does to endpoints, and how things stand once it is written. `fewestSlices`: if each were full. */
export type Totals = Record<(typeof COUNTS)[number], number>;

const COUNTS = ['endpoints', 'slices', 'fewestSlices', 'added', 'changed', 'removed'] as const;

export interface FamilyReport extends Readonly<Totals> {
  readonly family: string;
  /** Why there are no hints in proportion, where they were asked for. */
  readonly hintObstacle: string | undefined;
}

export interface SlicePlan {
  readonly changeset: Required<Pick<SliceChangeset, 'create' | 'update' | 'delete'>> & SliceChangeset;
  readonly families: readonly FamilyReport[];
  readonly total: Totals;
}

/** The slice engine: from endpoints and existing slices to the changes that publish them. */
export function* planSlices(request: SliceRequest): Steps<SlicePlan> {
  const { template, slices, triggerTime, withoutAdding } = request;
  const create: SliceManifest[] = [];
  const update: Update<EndpointSlice, SliceManifest>[] = [];
  const remove = slices.filter(
    ({ addressType, metadata }) => metadata.deletionTimestamp || !request.families.includes(addressType),
  );

  const families: FamilyReport[] = [];
  for (const family of request.families) {
    const packing = yield* request.pack(
      family,
      slices.filter(({ addressType, metadata }) => addressType === family && !metadata.deletionTimestamp),
    );
    if (request.placeholder) ensureOneSlice(packing, template);
    const hintObstacle = yield* applyHints(packing, request.hints ?? 'none');
    for (const { before, ports, endpoints } of packing.drafts) {
      const fresh = newSlice(template, { addressType: family, ports, endpoints }, triggerTime);
      if (before) update.push({ before, after: overwritten(before, fresh, template.rules) });
      else create.push(fresh);
    }
    for (const slice of packing.obsolete) remove.push(slice);
    families.push({ family, hintObstacle, ...packing.counts, ...totals(packing, template.rules.limit) });
    if (packing.drafts.length * template.rules.limit > STRIDE) yield;
  }
  const total = {} as Totals;
  for (const count of COUNTS) total[count] = families.reduce((sum, family) => sum + family[count], 0);
  return { changeset: { create, update, delete: remove, withoutAdding }, families, total };
}

function ensureOneSlice(packing: Packing, template: SliceTemplate): void {
  if (packing.drafts.length + packing.untouched.length > 0 || packing.settled?.all.size) return;
  const at = packing.obsolete.findIndex(
    (slice) => isPlaceholder(slice) && isOwnedBy(slice, template.owner) && fitsTemplate(slice, template),
  );
  if (at < 0) packing.drafts.push({ ports: [], endpoints: [] });
  else packing.untouched = packing.obsolete.splice(at, 1);
}

function totals(
  { drafts, untouched, settled }: Packing,
  limit: number,
): Pick<FamilyReport, 'endpoints' | 'slices' | 'fewestSlices'> {
  const groups = new Map<string, number>();
  for (const [key, { endpoints }] of settled?.groups ?? []) groups.set(key, endpoints);
  for (const { ports, endpoints } of [...drafts, ...untouched]) {
    const key = portSetKey(ports);
    groups.set(key, (groups.get(key) ?? 0) + endpoints.length);
  }
  let [endpoints, fewestSlices] = [0, 0];
  for (const size of groups.values()) {
    endpoints += size;
    fewestSlices += Math.ceil(size / limit);
  }
  return { endpoints, fewestSlices, slices: drafts.length + untouched.length + (settled?.all.size ?? 0) };
}
