import { type Steps, strides } from '../../base/steps.ts';
import type { Endpoint, EndpointSlice } from '../../kube/kinds/endpoint-slice.ts';
import { endpointIdentity, sameEndpointState, sameIdentity } from './endpoint-identity.ts';
import { type Amendment, type Packing, pack, updated, type Wanted } from './pack.ts';
import { portSetKey } from './port-set.ts';
import { SettledSlices } from './settled-slices.ts';
import { fitsTemplate, isOwnedBy, type SliceTemplate } from './slice-template.ts';

type WantedOf = (member: string) => Wanted | undefined;

interface Verified {
  /** The last version that was right. */
  slice: EndpointSlice;
  resourceVersion: string;
  /** In the order of its endpoints. */
  readonly members: readonly string[];
  /** The places of the members that were touched since. */
  doubted: Set<number> | undefined;
}

/**
 * Makes packing incremental for one family. A member, such as a Pod, yields at most one endpoint. It is either held by
 * a verified slice, one that a packing left untouched, or loose. Only loose members and the other slices are packed.
 *
 * A verified slice costs a packing one look-up, to see that it is still there. It stays verified while its members
 * change only their state, and then only those members are worked out again.
 * It learns from the slices that it is shown and never from a plan, so a write that fails leaves nothing to undo.
 */
export class FamilyLedger {
  readonly #verified = new Map<string, Verified>();
  readonly #holders = new Map<string, Verified>();
  readonly #loose = new Set<string>();
  readonly #settled = new SettledSlices();

  /** The member is new or gone, or its endpoint may have changed. */
  touch(member: string): void {
    const holder = this.#holders.get(member);
    if (holder) (holder.doubted ??= new Set()).add(holder.members.indexOf(member));
    else this.#loose.add(member);
  }

  /** The template is the same on every call. No member may be touched until it is through. */
  *pack(template: SliceTemplate, slices: readonly EndpointSlice[], wantedOf: WantedOf): Steps<Packing> {
    const due = strides();
    const { unchecked, amended } = yield* this.#review(template, slices, wantedOf);
    const wanted = new Map<string, Wanted>();
    for (const member of this.#loose) {
      const entry = wantedOf(member);
      if (entry) wanted.set(member, entry);
      else this.#loose.delete(member);
      if (due()) yield;
    }
    const packing = yield* pack(template, wanted.values(), unchecked, { amended, settled: this.#settled });
    for (const draft of packing.drafts) {
      if (draft.before && !('changed' in draft)) this.#release(this.#verified.get(draft.before.metadata.name));
    }
    // An empty slice is right only while its port set is in use, so it is always looked at again.
    const fresh = packing.untouched.filter(({ endpoints }) => endpoints.length > 0);
    if (fresh.length > 0) yield* this.#verify(fresh, wanted);
    packing.untouched = packing.untouched.filter(({ endpoints }) => endpoints.length === 0);
    return packing;
  }

  /** Sorts out the slices that are not settled, and lets go of the members of those that must be packed again. */
  *#review(
    template: SliceTemplate,
    slices: readonly EndpointSlice[],
    wantedOf: WantedOf,
  ): Steps<{ unchecked: EndpointSlice[]; amended: Amendment[] }> {
    const due = strides();
    const unchecked: EndpointSlice[] = [];
    const amended: Amendment[] = [];
    for (const slice of slices) {
      const { name, resourceVersion } = slice.metadata;
      const verified = this.#verified.get(name);
      if (verified?.resourceVersion === resourceVersion && !verified.doubted) continue;
      if (due(slice.endpoints.length)) yield;
      const amendment = verified && amend(verified, slice, template, wantedOf);
      if (!amendment) {
        this.#release(verified);
        unchecked.push(slice);
        continue;
      }
      this.#settled.delete(verified.slice);
      if (amendment.changed > 0) {
        amended.push(amendment);
        continue;
      }
      Object.assign(verified, { slice, resourceVersion, doubted: undefined });
      this.#settled.add(slice);
    }
    if (slices.length - unchecked.length < this.#verified.size) {
      const names = new Set(slices.map(({ metadata }) => metadata.name));
      for (const [name, verified] of this.#verified) if (!names.has(name)) this.#release(verified);
    }
    return { unchecked, amended };
  }

  *#verify(fresh: readonly EndpointSlice[], wanted: ReadonlyMap<string, Wanted>): Steps<void> {
    const [memberOf, due] = [new Map<string, string>(), strides()];
    for (const [member, { endpoint }] of wanted) {
      memberOf.set(endpointIdentity(endpoint), member);
      if (due()) yield;
    }
    for (const slice of fresh) {
      if (due(slice.endpoints.length)) yield;
      const { metadata, endpoints } = slice;
      const members = endpoints.map((endpoint) => memberOf.get(endpointIdentity(endpoint)) ?? '');
      const verified = { slice, resourceVersion: metadata.resourceVersion, members, doubted: undefined };
      this.#verified.set(metadata.name, verified);
      this.#settled.add(slice);
      for (const member of members) {
        this.#holders.set(member, verified);
        this.#loose.delete(member);
      }
    }
  }

  #release(verified: Verified | undefined): void {
    if (!verified) return;
    this.#settled.delete(verified.slice);
    this.#verified.delete(verified.slice.metadata.name);
    for (const member of verified.members) {
      this.#holders.delete(member);
      this.#loose.add(member);
    }
  }
}

/** What `pack` would make of a version of a verified slice, if every member keeps its place in it. Else undefined. */
function amend(
  { slice: right, members, doubted }: Verified,
  slice: EndpointSlice,
  template: SliceTemplate,
  wantedOf: WantedOf,
): Amendment | undefined {
  const ports = portSetKey(right.ports);
  if (slice !== right) {
    const isAlike = (held: Endpoint, at: number): boolean => {
      const was = right.endpoints[at] as Endpoint;
      return doubted?.has(at) || (sameIdentity(held, was) && sameEndpointState(held, was));
    };
    if (slice.endpoints.length !== members.length || portSetKey(slice.ports) !== ports) return undefined;
    if (!isOwnedBy(slice, template.owner) || !fitsTemplate(slice, template)) return undefined;
    if (!slice.endpoints.every(isAlike)) return undefined;
  }
  const amendment = { before: slice, ports: slice.ports, endpoints: [...slice.endpoints], changed: 0 };
  for (const at of doubted ?? []) {
    const [held, wanted] = [slice.endpoints[at] as Endpoint, wantedOf(members[at] as string)];
    if (!wanted || portSetKey(wanted.ports) !== ports || !sameIdentity(held, wanted.endpoint)) return undefined;
    if (sameEndpointState(held, wanted.endpoint)) continue;
    amendment.endpoints[at] = updated(held, wanted.endpoint);
    amendment.changed++;
  }
  return amendment;
}
