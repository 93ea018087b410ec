import type { EndpointSlice } from '../../kube/kinds/endpoint-slice.ts';
import { HintSummary, summaryOfSlice } from './hints/hint-summary.ts';
import { portSetKey } from './port-set.ts';

export interface SettledGroup {
  endpoints: number;
  readonly bySize: Map<number, Set<EndpointSlice>>;
}

/** Slices whose endpoints are known to be right, with running totals, so that a plan need not visit any of them. */
export class SettledSlices {
  readonly all = new Set<EndpointSlice>();
  /** By port set. */
  readonly groups = new Map<string, SettledGroup>();
  readonly hints = new HintSummary();

  add(slice: EndpointSlice): void {
    const [key, size] = [portSetKey(slice.ports), slice.endpoints.length];
    const group = this.groups.get(key) ?? { endpoints: 0, bySize: new Map<number, Set<EndpointSlice>>() };
    this.groups.set(key, group);
    group.endpoints += size;
    group.bySize.set(size, (group.bySize.get(size) ?? new Set()).add(slice));
    this.all.add(slice);
    this.hints.add(summaryOfSlice(slice), 1);
  }

  delete(slice: EndpointSlice): void {
    const [key, size] = [portSetKey(slice.ports), slice.endpoints.length];
    const group = this.groups.get(key);
    const peers = group?.bySize.get(size);
    if (!group || !peers?.delete(slice)) return;
    group.endpoints -= size;
    if (peers.size === 0) group.bySize.delete(size);
    if (group.bySize.size === 0) this.groups.delete(key);
    this.all.delete(slice);
    this.hints.add(summaryOfSlice(slice), -1);
  }

  /** One slice of each size in the group. */
  samples(key: string): EndpointSlice[] {
    return [...(this.groups.get(key)?.bySize.values() ?? [])].flatMap(([first]) => first ?? []);
  }
}
