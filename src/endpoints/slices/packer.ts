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

/** Up to so many keys, a ledger takes more memory than its slice does, and saves next to no time. */
const FEW = 32;

interface Books {
  readonly ledgers: ReadonlyMap<string, FamilyLedger>;
  /** The members that changed since the last packing began. A machine may change some while one is under way. */
  readonly touched: Set<string>;
  readonly stop: () => void;
}

/** Packs desired endpoints again and again: a Keyed in time proportional to its changes, and an array, or a few, whole. */
export class Packer {
  readonly template: SliceTemplate;
  readonly endpoints: DesiredEndpoints;
  readonly #families: readonly string[];
  #books: Books | undefined;
  #refused: Set<string> | undefined;

  constructor(template: SliceTemplate, endpoints: DesiredEndpoints, families: readonly string[]) {
    this.template = template;
    this.endpoints = endpoints;
    this.#families = families;
  }

  readonly pack = (family: string, slices: readonly EndpointSlice[]): Steps<Packing> => this.#pack(family, slices);

  /** Slices refuse these, among the addresses that were looked at since the last call. */
  takeRefused(): string[] {
    const refused = [...(this.#refused ?? [])];
    this.#refused = undefined;
    return refused;
  }

  /** Stops following the endpoints. */
  stop(): void {
    this.#books?.stop();
  }

  *#pack(family: string, slices: readonly EndpointSlice[]): Steps<Packing> {
    const [{ endpoints, template }, due] = [this, strides()];
    // The type may reuse its array while this is put aside.
    if (!(endpoints instanceof Keyed))
      return yield* pack(template, yield* this.#all(endpoints.slice(), family), slices);
    if (!this.#books && endpoints.size <= Math.min(FEW, template.rules.limit)) {
      const all: DesiredEndpoint[] = [];
      for (const some of endpoints.values()) for (const desired of some) all.push(desired);
      const wanted = yield* this.#all(all, family);
      // Only a ledger tells of a refused address just once.
      if (!this.#refused) return yield* pack(template, wanted, slices);
    }
    const { ledgers, touched } = (this.#books ??= booksOn(endpoints, this.#families));
    for (const member of touched) {
      touched.delete(member);
      for (const each of ledgers.values()) each.touch(member);
      if (due()) yield;
    }
    return yield* (ledgers.get(family) as FamilyLedger).pack(template, slices, (member) => {
      const [key = '', at = 0] = member.includes(SEPARATOR) ? member.split(SEPARATOR) : [member];
      const desired = endpoints.get(key)?.[Number(at)];
      return desired && this.#wanted(desired, family);
    });
  }

  *#all(endpoints: readonly DesiredEndpoint[], family: string): Steps<Wanted[]> {
    const [wanted, due] = [[] as Wanted[], strides()];
    for (const desired of endpoints) {
      const entry = this.#wanted(desired, family);
      if (entry) wanted.push(entry);
      if (due()) yield;
    }
    return wanted;
  }

  #wanted(desired: DesiredEndpoint, family: string): Wanted | undefined {
    const ip = parseIp(desired.address);
    if (!ip?.routable) return void (this.#refused ??= new Set()).add(desired.address);
    return ip.family === family ? { ports: portsOf(desired), endpoint: endpointOf(desired, ip.canonical) } : undefined;
  }
}

function booksOn(endpoints: Keyed<readonly DesiredEndpoint[]>, families: readonly string[]): Books {
  const touched = new Set<string>();
  const stop = endpoints.follow((key, before = [], after = []) => {
    for (let at = 0; at < Math.max(before.length, after.length); at++) {
      touched.add(at === 0 ? key : `${key}${SEPARATOR}${at}`);
    }
  });
  return { ledgers: new Map(families.map((family) => [family, new FamilyLedger()])), touched, stop };
}
