import { BlockList } from 'node:net';
import { familyOf, InputError, parseCidr, parseIp } from 'kube-troupe';

/** Says why an IP address may be neither published nor probed, or nothing if it may. */
export type AddressGuard = (ip: string) => string | undefined;

/** Why an address is the cluster's own. None names the holder, whom the reader may have no right to see. */
export const CLAIMS = {
  service: "is in the cluster's Service range",
  node: 'is the address of a Node',
  pod: 'is the address of a Pod in another namespace',
} as const;

export interface Ranges {
  has(ip: string): boolean;
  /** One of them is this address alone. */
  names(ip: string): boolean;
}

/** Throws `InputError` for what is no CIDR. */
export function rangesOf(cidrs: Iterable<string>): Ranges {
  // One list for both families would let `::/0` match IPv4.
  const lists = { IPv4: new BlockList(), IPv6: new BlockList() };
  const singles = new Set<string>();
  for (const cidr of cidrs) {
    const ip = parseCidr(cidr);
    if (!ip) {
      throw new InputError(`"${cidr}" is no CIDR: give a range such as 192.0.2.0/24 or 2001:db8::/32`);
    }
    lists[ip.family].addSubnet(ip.canonical, ip.bits, ip.family === 'IPv4' ? 'ipv4' : 'ipv6');
    if (ip.bits === (ip.family === 'IPv4' ? 32 : 128)) singles.add(ip.canonical);
  }
  // A check makes a native object, and one change asks about the same address many times.
  let last = { ip: '', has: false };
  return {
    has(ip) {
      if (ip !== last.ip)
        last = { ip, has: familyOf(ip) === 'IPv6' ? lists.IPv6.check(ip, 'ipv6') : lists.IPv4.check(ip, 'ipv4') };
      return last.has;
    },
    names: (ip) => singles.has(ip),
  };
}

/** What `--allow-cidr` allows. */
export interface Allowance {
  readonly somewhere: Ranges;
  in(namespace: string): Ranges;
}

/** Each entry is `CIDR` or `NAMESPACE=CIDR`. Throws `InputError` for anything else. */
export function allowanceOf(entries: readonly string[]): Allowance {
  const all = entries.map((entry) => {
    const [, namespace, cidr = entry] = /^([a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?)=(.*)$/.exec(entry) ?? [];
    return { namespace, cidr };
  });
  const rangesIn = (wanted: string | undefined): Ranges =>
    rangesOf(all.flatMap(({ namespace = wanted, cidr }) => (namespace === wanted ? [cidr] : [])));
  const byNamespace = new Map(all.map(({ namespace }) => [namespace, rangesIn(namespace)]));
  const elsewhere = rangesIn(undefined);
  return {
    somewhere: rangesOf(all.map(({ cidr }) => cidr)),
    in: (namespace) => byNamespace.get(namespace) ?? elsewhere,
  };
}

/** "This host", multicast and broadcast, beyond what slices refuse. */
const NO_HOST = rangesOf(['0.0.0.0/8', '224.0.0.0/4', '255.255.255.255/32', 'ff00::/8']);

export interface Evidence {
  /** Undefined without `--allow-cidr`. */
  readonly allowed: Ranges | undefined;
  /** One of `CLAIMS`, if it applies. */
  readonly claimOn: AddressGuard;
  /** The leader's stored verdicts. Only one who observes may go by them, as a status can be forged. */
  readonly stored: AddressGuard | undefined;
}

export function addressGuard({ allowed, claimOn, stored }: Evidence): AddressGuard {
  return (text) => {
    const { canonical: ip, routable } = parseIp(text) ?? {};
    if (!ip || !routable || NO_HOST.has(ip)) return 'is loopback, link-local or no address of a host';
    const claim = claimOn(ip);
    if (claim === CLAIMS.service) return claim;
    if (!allowed && stored) return stored(ip);
    if (!allowed?.has(ip)) return 'is outside --allow-cidr';
    if (allowed.names(ip)) return undefined;
    // `explain` reads the Pods of one namespace only.
    return claim ?? (stored?.(ip) === CLAIMS.pod ? CLAIMS.pod : undefined);
  };
}
