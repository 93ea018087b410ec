import { type DesiredEndpoint, type EndpointSlice, familyOf, Keyed } from 'kube-troupe';
import type { Problem } from './destinations.ts';
import type { ServiceEndpoints } from './kinds.ts';
import type { Member } from './member.ts';
import { MOST_LISTED } from './schema-parts.ts';
import type { TierFacts } from './tiers.ts';

const FAMILIES = ['IPv4', 'IPv6'] as const;
/** A Workload's name may be longer, or have dots. */
const DNS_LABEL = /^[^.]{1,63}$/;

/** One CatalogService's members, with running totals, so that a change costs the same however many there are. */
export class Members {
  /** For the slices, by member. */
  readonly endpoints = new Keyed<readonly DesiredEndpoint[]>();
  readonly #headless: boolean;
  readonly #members = new Map<string, Member>();
  /** The members that have an entry, sorted. */
  readonly #listed: string[] = [];
  readonly #troubled = new Set<Member>();
  /** By tier: counts of members, and of ready addresses in each family. */
  readonly #counts: Record<'ready' | 'reached' | 'pending' | 'IPv4' | 'IPv6', number>[];
  /** The one tier whose members may be ready. */
  #serving: number | undefined = 0;
  #problems: readonly Problem[] | undefined;
  /** `name ip` of the endpoints that stay ready though their probes get no answer. */
  #held: ReadonlySet<string> = new Set();

  /** A headless Service's members get DNS records of their own. */
  constructor(headless: boolean, tiers: number) {
    this.#headless = headless;
    this.#counts = Array.from({ length: tiers }, () => ({ ready: 0, reached: 0, pending: 0, IPv4: 0, IPv6: 0 }));
  }

  get all(): Iterable<Member> {
    return this.#members.values();
  }

  /** The same array, until a problem comes or goes. */
  get problems(): readonly Problem[] {
    return (this.#problems ??= [...this.#troubled].flatMap(({ problems }) => problems));
  }

  get isHolding(): boolean {
    return this.#held.size > 0;
  }

  get tiers(): Pick<TierFacts, 'ready' | 'pending'> {
    return {
      ready: this.#counts.map(({ ready }) => ready > 0),
      pending: this.#counts.map(({ pending }) => pending > 0),
    };
  }

  /** Those in which some endpoint is ready. */
  get readyFamilies(): string[] {
    const held = [...this.#held].map(familyOfKey);
    return FAMILIES.filter((family) => this.#served(family) > 0 || held.includes(family));
  }

  get listing(): NonNullable<ServiceEndpoints['spec']> {
    const endpoints = this.#listed.slice(0, MOST_LISTED).flatMap((name) => this.#members.get(name)?.entry ?? []);
    const total = this.#listed.length;
    return { endpoints, total, ready: this.#served('ready'), truncated: total > MOST_LISTED };
  }

  set(name: string, member: Member | undefined): void {
    const before = this.#members.get(name);
    if (before) this.#count(before, -1);
    if (member) this.#count(member, 1);
    if (member) this.#members.set(name, member);
    else this.#members.delete(name);
    this.#publish(name);
    if (JSON.stringify(before?.problems ?? []) !== JSON.stringify(member?.problems ?? [])) this.#problems = undefined;
    if (!before?.entry === !member?.entry) return;
    const at = this.#placeOf(name);
    if (member?.entry) this.#listed.splice(at, 0, name);
    else this.#listed.splice(at, 1);
  }

  /** The tier that is ready in `slices`. Where several are, as in the middle of a switch, `stored` or else the first. */
  publishedTier(slices: readonly EndpointSlice[], stored: number | undefined): number | undefined {
    let first: number | undefined;
    for (const { endpoints } of slices) {
      for (const { targetRef, conditions } of endpoints) {
        const tier = conditions.ready ? this.#members.get(targetRef?.name ?? '')?.tier : undefined;
        if (tier === undefined) continue;
        if (tier === stored) return tier;
        first = Math.min(first ?? tier, tier);
      }
    }
    return first;
  }

  serve(tier: number | undefined): void {
    if (tier === this.#serving) return;
    this.#serving = tier;
    for (const name of this.#members.keys()) this.#publish(name);
  }

  /**
   * Call it after the changes, and `serve`. Where nothing is ready and no probe gets an answer, the fault may be in our own network, so the
   * endpoints that were lost last, within one check window of each other, stay ready. That takes one of them to be
   * ready in `slices` still: those that were withdrawn long ago do not return because the others were deleted.
   */
  holdLastGood(allowed: boolean, slices: readonly EndpointSlice[]): void {
    const dark = allowed && this.#counts.every(({ ready, reached }) => ready + reached === 0);
    const losses = (dark ? [...this.all].filter(({ tier }) => tier === this.#serving) : []).flatMap(
      ({ name, verdict, published }) =>
        [...verdict.lost].flatMap(([ip, loss]) => (published.has(ip) ? [{ key: `${name} ${ip}`, ...loss }] : [])),
    );
    const latest = losses.reduce((most, { at }) => Math.max(most, at), 0);
    const windowMs = losses.reduce((most, loss) => Math.max(most, loss.windowMs), 0);
    const held = new Set(losses.filter(({ at }) => at >= latest - windowMs).map(({ key }) => key));
    if (held.size > 0 && !readyKeysOf(slices).some((key) => held.has(key))) held.clear();
    const changed = [...held, ...this.#held].filter((key) => held.has(key) !== this.#held.has(key));
    this.#held = held;
    for (const key of changed) this.#publish(key.slice(0, key.indexOf(' ')));
  }

  isReady({ name, tier, verdict }: Member, ip: string): boolean {
    return tier === this.#serving && (verdict.ready.has(ip) || this.#held.has(`${name} ${ip}`));
  }

  /** It would be ready if its tier served. */
  standsBy({ tier, verdict }: Member): boolean {
    return tier !== this.#serving && verdict.ready.size > 0;
  }

  #served(count: 'ready' | 'IPv4' | 'IPv6'): number {
    return this.#counts[this.#serving ?? -1]?.[count] ?? 0;
  }

  #publish(name: string): void {
    const member = this.#members.get(name);
    if (!member) return void this.endpoints.delete(name);
    const hostname = this.#headless && member.details.targetRef && DNS_LABEL.test(name) ? name : undefined;
    const drained = member.verdict.health === 'Maintenance' || this.standsBy(member);
    const endpoints = [...member.published].map(([address, ports]) => {
      return { ...member.details, address, ports, ready: this.isReady(member, address), hostname, drained };
    });
    this.endpoints.set(name, endpoints);
  }

  #count(member: Member, sign: 1 | -1): void {
    const ips = [...member.published.keys()];
    const ready = ips.filter((ip) => member.verdict.ready.has(ip));
    if (member.problems.length > 0) this.#troubled[sign > 0 ? 'add' : 'delete'](member);
    const counts = this.#counts[member.tier];
    if (!counts) return;
    for (const ip of ready) counts[familyOf(ip)] += sign;
    if (ready.length > 0) counts.ready += sign;
    if (member.verdict.reached) counts.reached += sign;
    if (member.verdict.pending) counts.pending += sign;
  }

  #placeOf(name: string): number {
    let [low, high] = [0, this.#listed.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((this.#listed[middle] ?? '') < name) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}

function familyOfKey(key: string): (typeof FAMILIES)[number] {
  return familyOf(key.slice(key.indexOf(' ') + 1));
}

function readyKeysOf(slices: readonly EndpointSlice[]): string[] {
  const ready = slices.flatMap(({ endpoints }) => endpoints.filter(({ conditions }) => conditions.ready));
  return ready.map(({ targetRef, addresses }) => `${targetRef?.name} ${addresses[0]}`);
}
