import { type Steps, strides } from '../../base/steps.ts';
import type { Endpoint, EndpointPort, EndpointSlice } from '../../kube/kinds/endpoint-slice.ts';
import { endpointIdentity, sameEndpointState, shareParts } from './endpoint-identity.ts';
import { hinted } from './hints/with-hints.ts';
import { portSetKey } from './port-set.ts';
import type { SettledSlices } from './settled-slices.ts';
import { fitsTemplate, isOwnedBy, type SliceTemplate } from './slice-template.ts';

/** An endpoint to publish, and its ports. */
export interface Wanted {
  readonly ports: readonly EndpointPort[];
  readonly endpoint: Endpoint;
}

/** A slice to write: a new one, or new content for `before`. */
export interface Draft {
  readonly before?: EndpointSlice;
  readonly ports: readonly EndpointPort[];
  endpoints: Endpoint[];
}

/** A slice that keeps all of its endpoints, of which `changed` take a new state. */
export interface Amendment extends Draft {
  readonly changed: number;
}

/** Where one family's endpoints go. Every existing slice is in exactly one of the lists, or settled. */
export interface Packing {
  drafts: Draft[];
  untouched: EndpointSlice[];
  obsolete: EndpointSlice[];
  /** Further untouched slices, which are known by their totals. */
  settled?: SettledSlices;
  /** A slice that goes with its whole port set, or has another owner, adds nothing to `removed`. */
  readonly counts: { added: number; changed: number; removed: number };
}

interface Group {
  readonly key: string;
  readonly ports: readonly EndpointPort[];
  /** By identity. */
  readonly pending: Map<string, Endpoint>;
  readonly drafts: Draft[];
  readonly untouched: EndpointSlice[];
}

/**
 * Places endpoints with few writes rather than in few slices: each stays where it is, and newcomers go first to slices
 * that are written anyway. The `amended` and `settled` slices are known to be right, and their endpoints are not among
 * the `wanted`. A settled one that takes newcomers is settled no longer.
 */
export function* pack(
  template: SliceTemplate,
  wanted: Iterable<Wanted>,
  unchecked: readonly EndpointSlice[],
  { amended = [], settled }: { amended?: readonly Amendment[]; settled?: SettledSlices } = {},
): Steps<Packing> {
  const due = strides();
  const packing: Packing = {
    drafts: [],
    untouched: [],
    obsolete: [],
    settled,
    counts: { added: 0, changed: 0, removed: 0 },
  };
  const groups = new Map<string, Group>();
  const groupOf = (ports: readonly EndpointPort[]): Group => {
    const key = portSetKey(ports);
    let group = groups.get(key);
    if (!group) groups.set(key, (group = { key, ports, pending: new Map(), drafts: [], untouched: [] }));
    return group;
  };
  for (const { ports, endpoint } of wanted) {
    groupOf(ports).pending.set(endpointIdentity(endpoint), endpoint);
    if (due()) yield;
  }
  for (const amendment of amended) {
    groupOf(amendment.ports).drafts.push(amendment);
    packing.counts.changed += amendment.changed;
  }

  for (const slice of unchecked) {
    const key = portSetKey(slice.ports);
    const inUse = groups.has(key) || settled?.groups.has(key);
    // A placeholder is never topped up: it is recycled, or else it would stay beside slices that are full.
    if (inUse && isOwnedBy(slice, template.owner) && !isPlaceholder(slice))
      prune(slice, groupOf(slice.ports), template, packing);
    else packing.obsolete.push(slice);
    if (due(slice.endpoints.length)) yield;
  }
  for (const group of groups.values()) {
    packing.counts.added += group.pending.size;
    if (group.pending.size > 0) place(group, template.rules.limit, settled);
    for (const draft of group.drafts) packing.drafts.push(draft);
    for (const slice of group.untouched) packing.untouched.push(slice);
  }
  return packing;
}

export function reopen(slice: EndpointSlice): Draft {
  return { before: slice, ports: slice.ports, endpoints: [...slice.endpoints] };
}

/** An endpoint in its new state. It keeps its hints, which are judged apart. */
export function updated(held: Endpoint, wanted: Endpoint): Endpoint {
  return held.hints ? hinted(wanted, held.hints) : wanted;
}

/** Lists the settled slices among the untouched, for a step that must judge each. */
export function unsettle(packing: Packing): void {
  packing.untouched = [...(packing.settled?.all ?? []), ...packing.untouched];
  packing.settled = undefined;
}

export function isPlaceholder({ endpoints, ports }: EndpointSlice): boolean {
  return endpoints.length + ports.length === 0;
}

/** Keeps the slice's wanted endpoints, up to the limit, and takes them out of `pending`. */
function prune(slice: EndpointSlice, group: Group, template: SliceTemplate, { counts, obsolete }: Packing): void {
  const endpoints: Endpoint[] = [];
  let changed = 0;
  for (const held of slice.endpoints) {
    if (endpoints.length === template.rules.limit) break;
    const identity = endpointIdentity(held);
    const wanted = group.pending.get(identity);
    if (!wanted) continue;
    group.pending.delete(identity);
    const same = sameEndpointState(held, wanted);
    if (!same) changed++;
    endpoints.push(same && (shareParts(held, wanted) || held.hints) ? held : updated(held, wanted));
  }
  const removed = slice.endpoints.length - endpoints.length;
  counts.removed += removed;
  counts.changed += changed;
  if (removed > 0 && endpoints.length === 0) obsolete.push(slice);
  else if (removed + changed === 0 && fitsTemplate(slice, template)) group.untouched.push(slice);
  else group.drafts.push({ before: slice, ports: slice.ports, endpoints });
}

function place({ key, ports, pending, drafts, untouched }: Group, limit: number, settled?: SettledSlices): void {
  const newcomers = [...pending.values()];
  let placed = 0;
  const fill = (draft: Draft): Draft => {
    const taken = newcomers.slice(placed, placed + limit - draft.endpoints.length);
    draft.endpoints.push(...taken);
    placed += taken.length;
    return draft;
  };
  drafts.sort((a, b) => b.endpoints.length - a.endpoints.length).forEach(fill);
  while (placed < newcomers.length) {
    const left = newcomers.length - placed;
    const host =
      left < limit ? fullestWithin([...(settled?.samples(key) ?? []), ...untouched], limit - left) : undefined;
    if (host && settled?.all.has(host)) settled.delete(host);
    else if (host) untouched.splice(untouched.indexOf(host), 1);
    drafts.push(fill(host ? reopen(host) : { ports, endpoints: [] }));
  }
}

function fullestWithin(slices: readonly EndpointSlice[], most: number): EndpointSlice | undefined {
  let best: EndpointSlice | undefined;
  for (const slice of slices) {
    const size = slice.endpoints.length;
    if (size <= most && size > (best?.endpoints.length ?? -1)) best = slice;
  }
  return best;
}
