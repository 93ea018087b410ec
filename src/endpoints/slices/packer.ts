import { parseIp } from '../../base/ip.ts';
import { Keyed } from '../../base/keyed.ts';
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

  constructor(template: SliceTemplate, endpoints: DesiredEndpoints, families: readonly string[]) {
    this.template = template;
    this.endpoints = endpoints;
    this.#ledgers = new Map(endpoints instanceof Keyed ? families.map((family) => [family, new FamilyLedger()]) : []);
    if (!(endpoints instanceof Keyed)) return;
    this.stop = endpoints.follow((key, before = [], after = []) => {
      for (let at = 0; at < Math.max(before.length, after.length); at++) {
        for (const ledger of this.#ledgers.values()) ledger.touch(at === 0 ? key : `${key}${SEPARATOR}${at}`);
      }
    });
  }

  readonly pack = (family: string, slices: readonly EndpointSlice[]): Packing => {
    const [{ endpoints, template }, ledger] = [this, this.#ledgers.get(family)];
    if (!(endpoints instanceof Keyed) || !ledger) {
      const wanted = (endpoints as readonly DesiredEndpoint[]).flatMap(
        (desired) => this.#wanted(desired, family) ?? [],
      );
      return pack(template, wanted, slices);
    }
    return ledger.pack(template, slices, (member) => {
      const [key = '', at = 0] = member.includes(SEPARATOR) ? member.split(SEPARATOR) : [member];
      const desired = endpoints.get(key)?.[Number(at)];
      return desired && this.#wanted(desired, family);
    });
  };

  #wanted(desired: DesiredEndpoint, family: string): Wanted | undefined {
    const ip = parseIp(desired.address);
    if (!ip?.routable) return void this.refused.add(desired.address);
    return ip.family === family ? { ports: portsOf(desired), endpoint: endpointOf(desired, ip.canonical) } : undefined;
  }
}
