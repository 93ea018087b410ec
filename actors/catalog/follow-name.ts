import { Resolver } from 'node:dns/promises';
import { isDeepStrictEqual } from 'node:util';
import type { Clock } from 'kube-troupe';
import { addressesInUse, isDnsName } from './destinations.ts';
import type { Reachable, Resolution } from './kinds.ts';
import { type Answer, type DnsRecord, nextResolution } from './resolution.ts';

/** Resolves with no records if the name does not exist or has none of this family, and rejects if that is not known. */
export type DnsLookup = (host: string, family: 4 | 6) => Promise<readonly DnsRecord[]>;

const RETRY_MS = { first: 1000, most: 30_000 };

/** Asks these servers, or else the system's. Names are absolute: search domains and the hosts file play no part. */
export function dnsLookup(servers: readonly string[]): DnsLookup {
  let resolver: Resolver | undefined;
  return async (host, family) => {
    if (!resolver) {
      resolver = new Resolver({ timeout: 2000, tries: 2 });
      if (servers.length > 0) resolver.setServers(servers);
    }
    try {
      return await (family === 4 ? resolver.resolve4(host, { ttl: true }) : resolver.resolve6(host, { ttl: true }));
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (code === 'ENODATA' || code === 'ENOTFOUND') return [];
      throw error;
    }
  };
}

/** The DNS names of these endpoints, each with what was last known of it. */
export function namesToFollow(
  all: readonly Reachable[],
  known: readonly Resolution[] = [],
): Record<string, Resolution> {
  const hosts = all.flatMap(addressesInUse).flatMap(({ host }) => (isDnsName(host) ? [host] : []));
  return Object.fromEntries(hosts.map((host) => [host, known.find((each) => each.host === host) ?? { host, ips: [] }]));
}

/** What to store of the followed names: the latest answers, or else the stored ones. */
export function latestResolutions(
  names: Record<string, Resolution>,
  fresh: ReadonlyMap<string, Resolution>,
): Resolution[] | null {
  const all = Object.values(names).map((stored) => fresh.get(stored.host) ?? stored);
  const known = all.filter(({ ips, error }) => ips.length > 0 || error);
  return known.length > 0 ? known : null;
}

/** Looks a name up whenever its TTL ends, and sooner while a family fails. Emits the first answer and each change. */
export function followName(
  lookup: DnsLookup,
  first: Resolution,
  emit: (next: Resolution) => void,
  clock: Clock,
): () => void {
  let stopped = false;
  let timer: unknown;
  const follow = async (last: Resolution, failed: number): Promise<void> => {
    const [IPv4, IPv6] = await Promise.all([ask(lookup, last.host, 4), ask(lookup, last.host, 6)]);
    if (stopped) return;
    const { resolution, validMs } = nextResolution(last, { IPv4, IPv6 }, clock.now());
    if (last === first || !isDeepStrictEqual(resolution, last)) emit(resolution);
    const failures = resolution.error ? failed + 1 : 0;
    const retryMs = failures > 0 ? Math.min(RETRY_MS.most, RETRY_MS.first * 2 ** (failures - 1)) : Infinity;
    timer = clock.setTimeout(() => void follow(resolution, failures), Math.min(validMs, retryMs));
  };
  void follow(first, 0);
  return () => {
    stopped = true;
    clock.clearTimeout(timer);
  };
}

function ask(lookup: DnsLookup, host: string, family: 4 | 6): Promise<Answer> {
  return lookup(host, family).then(
    (records) => ({ records }),
    (error: NodeJS.ErrnoException) => ({ failure: error.code ?? 'the look-up failed' }),
  );
}
