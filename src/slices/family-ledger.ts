import type { EndpointSlice } from '../kinds/endpoint-slice.ts';
import { endpointIdentity } from './endpoint-identity.ts';
import { type Packing, pack, type Wanted } from './pack.ts';
import { SettledSlices } from './settled-slices.ts';
import type { SliceTemplate } from './slice-template.ts';

interface Verified {
  readonly slice: EndpointSlice;
  readonly name: string;
  readonly resourceVersion: string;
  readonly members: readonly string[];
}

/**
 * Makes packing incremental for one family. A member, such as a Pod, yields at most one endpoint. It is either held by
 * a verified slice, one that a packing left untouched, or loose. Only loose members and the other slices are packed.
 *
 * A verified slice costs a packing one look-up, to see that it is still there.
 * It learns from the slices that it is shown and never from a plan, so a write that fails leaves nothing to undo.
 */
export class FamilyLedger {
  readonly #verified = new Map<string, Verified>();
  readonly #holders = new Map<string, Verified>();
  readonly #loose = new Set<string>();
  readonly #settled = new SettledSlices();

  /** The member is new or gone, or its endpoint may have changed. */
  touch(member: string): void {
    this.#release(this.#holders.get(member));
    this.#loose.add(member);
  }

  /** The template is the same on every call. */
  pack(
    template: SliceTemplate,
    slices: readonly EndpointSlice[],
    wantedOf: (member: string) => Wanted | undefined,
  ): Packing {
    const unchecked = slices.filter(
      ({ metadata }) => this.#verified.get(metadata.name)?.resourceVersion !== metadata.resourceVersion,
    );
    for (const { metadata } of unchecked) this.#release(this.#verified.get(metadata.name));
    if (slices.length - unchecked.length < this.#verified.size) {
      const names = new Set(slices.map(({ metadata }) => metadata.name));
      for (const verified of this.#verified.values()) if (!names.has(verified.name)) this.#release(verified);
    }

    const wanted = new Map<string, Wanted>();
    for (const member of this.#loose) {
      const entry = wantedOf(member);
      if (entry) wanted.set(member, entry);
      else this.#loose.delete(member);
    }
    const packing = pack(template, wanted.values(), unchecked, [], this.#settled);
    for (const { before } of packing.drafts) this.#release(before && this.#verified.get(before.metadata.name));
    // An empty slice is right only while its port set is in use, so it is always looked at again.
    this.#verify(
      packing.untouched.filter(({ endpoints }) => endpoints.length > 0),
      wanted,
    );
    packing.untouched = packing.untouched.filter(({ endpoints }) => endpoints.length === 0);
    return packing;
  }

  #verify(fresh: readonly EndpointSlice[], wanted: ReadonlyMap<string, Wanted>): void {
    if (fresh.length === 0) return;
    const memberOf = new Map<string, string>();
    for (const [member, { endpoint }] of wanted) memberOf.set(endpointIdentity(endpoint), member);
    for (const slice of fresh) {
      const { metadata, endpoints } = slice;
      const members = endpoints.map((endpoint) => memberOf.get(endpointIdentity(endpoint)) ?? '');
      const verified = { slice, name: metadata.name, resourceVersion: metadata.resourceVersion, members };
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
    this.#verified.delete(verified.name);
    for (const member of verified.members) {
      this.#holders.delete(member);
      this.#loose.add(member);
    }
  }
}
