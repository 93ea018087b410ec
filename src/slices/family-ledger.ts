import type { EndpointSlice } from '../kinds/endpoint-slice.ts';
import { endpointIdentity } from './endpoint-identity.ts';
import { type Packing, pack, type Wanted } from './pack.ts';
import type { SliceTemplate } from './slice-template.ts';

interface Verified {
  readonly name: string;
  readonly resourceVersion: string;
  readonly members: readonly string[];
}

/**
 * Makes packing incremental for one family. A member, such as a Pod, yields at most one endpoint. It is either held by
 * a verified slice, one that a packing left untouched, or loose. Only loose members and the other slices are packed.
 *
 * It learns from the slices that it is shown and never from a plan, so a write that fails leaves nothing to undo.
 */
export class FamilyLedger {
  readonly #verified = new Map<string, Verified>();
  readonly #holders = new Map<string, Verified>();
  readonly #loose = new Set<string>();

  /** The member is new or gone, or its endpoint may have changed. */
  touch(member: string): void {
    const holder = this.#holders.get(member);
    if (holder) this.#release(holder);
    this.#loose.add(member);
  }

  /** The template is the same on every call. */
  pack(
    template: SliceTemplate,
    slices: readonly EndpointSlice[],
    wantedOf: (member: string) => Wanted | undefined,
  ): Packing {
    const trusted: EndpointSlice[] = [];
    const unchecked: EndpointSlice[] = [];
    for (const slice of slices) {
      const { name, resourceVersion } = slice.metadata;
      (this.#verified.get(name)?.resourceVersion === resourceVersion ? trusted : unchecked).push(slice);
    }
    if (trusted.length < this.#verified.size) {
      const names = new Set(trusted.map(({ metadata }) => metadata.name));
      for (const verified of this.#verified.values()) if (!names.has(verified.name)) this.#release(verified);
    }

    const wanted = new Map<string, Wanted>();
    for (const member of this.#loose) {
      const entry = wantedOf(member);
      if (entry) wanted.set(member, entry);
      else this.#loose.delete(member);
    }
    const packing = pack(template, wanted.values(), unchecked, trusted);
    this.#verify(packing.untouched, wanted);
    return packing;
  }

  #verify(untouched: readonly EndpointSlice[], wanted: ReadonlyMap<string, Wanted>): void {
    // An empty slice is right only while its port set is in use, so it is always looked at again.
    const fresh = untouched.filter(
      ({ metadata, endpoints }) => endpoints.length > 0 && !this.#verified.has(metadata.name),
    );
    if (fresh.length === 0) return;
    const memberOf = new Map<string, string>();
    for (const [member, { endpoint }] of wanted) memberOf.set(endpointIdentity(endpoint), member);
    for (const { metadata, endpoints } of fresh) {
      const members = endpoints.map((endpoint) => memberOf.get(endpointIdentity(endpoint)) ?? '');
      const verified = { name: metadata.name, resourceVersion: metadata.resourceVersion, members };
      this.#verified.set(metadata.name, verified);
      for (const member of members) {
        this.#holders.set(member, verified);
        this.#loose.delete(member);
      }
    }
  }

  #release(verified: Verified): void {
    this.#verified.delete(verified.name);
    for (const member of verified.members) {
      this.#holders.delete(member);
      this.#loose.add(member);
    }
  }
}
