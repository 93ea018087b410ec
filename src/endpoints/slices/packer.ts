import { parseIp } from '../../base/ip.ts';
import { Keyed } from '../../base/keyed.ts';
import { type Steps, strides } from '../../base/steps.ts';
import type { EndpointSlice } from '../../kube/kinds/endpoint-slice.ts';
import { type DesiredEndpoint, type DesiredEndpoints, endpointOf, portsOf } from '../desired-endpoint.ts';
import { FamilyLedger } from './family-ledger.ts';
import { type Packing, pack, type Wanted } from './pack.ts';
import type { SliceTemplate } from './slice-template.ts';

/** No key holds it. */
const SEPARATOR = '\0';

/** Packs desired endpoints again and again: a Keyed in time proportional to its changes, and an array whole. */
export class Packer {
  readonly template: SliceTemplate;
  readonly endpoints: DesiredEndpoints;
  /** Stops following the endpoints. */
  readonly stop: (() => void) | undefined;
  /** Slices refuse these, among the addresses that were looked at. The caller empties it. */
  readonly refused = new Set<string>();
  readonly #ledgers: ReadonlyMap<string, FamilyLedger>;
  /** The members that changed since the last packing began. A machine may change some while one is under way. */
  readonly #touched = new Set<string>();

  constructor(template: SliceTemplate, endpoints: DesiredEndpoints, families: readonly string[]) {
    this.template = template;
    this.endpoints = endpoints;
    this.#ledgers = new Map(endpoints instanceof Keyed ? families.map((family) => [family, new FamilyLedger()]) : []);
    if (!(endpoints instanceof Keyed)) return;
    this.stop = endpoints.follow((key, before = [], after = []) => {
      for (let at = 0; at < Math.max(before.length, after.length); at++) {
        this.#touched.add(at === 0 ? key : `${key}${SEPARATOR}${at}`);
      }
    });
  }

  readonly pack = (family: string, slices: readonly EndpointSlice[]): Steps<Packing> => this.#pack(family, slices);

  *#pack(family: string, slices: readonly EndpointSlice[]): Steps<Packing> {
    const [{ endpoints, template }, ledger, due] = [this, this.#ledgers.get(family), strides()];
    if (!(endpoints instanceof Keyed) || !ledger) {
      const wanted: Wanted[] = [];
      // The type may reuse its array while this is put aside.
      for (const desired of (endpoints as readonly DesiredEndpoint[]).slice()) {
        const entry = this.#wanted(desired, family);
        if (entry) wanted.push(entry);
        if (due()) yield;
      }
      return yield* pack(template, wanted, slices);
    }
    for (const member of this.#touched) {
      this.#touched.delete(member);
      for (const each of this.#ledgers.values()) each.touch(member);
      if (due()) yield;
    }
    return yield* ledger.pack(template, slices, (member) => {
      const [key = '', at = 0] = member.includes(SEPARATOR) ? member.split(SEPARATOR) : [member];
      const desired = endpoints.get(key)?.[Number(at)];
      return desired && this.#wanted(desired, family);
    });
  }

  #wanted(desired: DesiredEndpoint, family: string): Wanted | undefined {
    const ip = parseIp(desired.address);
    if (!ip?.routable) return void this.refused.add(desired.address);
    return ip.family === family ? { ports: portsOf(desired), endpoint: endpointOf(desired, ip.canonical) } : undefined;
  }
}
