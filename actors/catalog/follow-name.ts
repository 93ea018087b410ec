import { Resolver } from 'node:dns/promises';
import { familyOf, type Clock, sameJson, sleep } from 'kube-troupe/unstable';
import { addressesInUse, isDnsName } from './destinations.ts';
import type { Reachable, Resolution } from './kinds.ts';
import { MOST_IPS } from './schema-parts.ts';

/** Resolves with no records if the name has none of this family, and rejects if that is not known. */
export type DnsLookup = (host: string, family: 4 | 6) => Promise<readonly { address: string; ttl: number }[]>;

const TTL_MS = { least: 1000, most: 3_600_000 };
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
      if ((error as NodeJS.ErrnoException).code === 'ENODATA') return [];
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

/** Looks a name up whenever its TTL ends, and emits the first answer and each change. A family keeps its last good answer while DNS fails. */
export function followName(
  lookup: DnsLookup,
  first: Resolution,
  emit: (next: Resolution) => void,
  clock: Clock,
): () => void {
  const stopped = new AbortController();
  void (async () => {
    for (let last = first, failures = 0; !stopped.signal.aborted; ) {
      const { resolution, ttlMs } = await lookUp(lookup, last);
      if (last === first || !sameJson(resolution, last)) emit(resolution);
      last = resolution;
      failures = ttlMs === undefined ? failures + 1 : 0;
      await sleep(clock, ttlMs ?? Math.min(RETRY_MS.most, RETRY_MS.first * 2 ** (failures - 1)), stopped.signal);
    }
  })();
  return () => stopped.abort();
}

async function lookUp(lookup: DnsLookup, last: Resolution): Promise<{ resolution: Resolution; ttlMs?: number }> {
  const { host } = last;
  const answers = await Promise.allSettled([lookup(host, 4), lookup(host, 6)]);
  const records = answers.flatMap((answer) => (answer.status === 'fulfilled' ? answer.value : []));
  const kept = last.ips.filter((ip) => answers[familyOf(ip) === 'IPv6' ? 1 : 0].status === 'rejected');
  if (records.length === 0) {
    const failure = answers.find((answer) => answer.status === 'rejected');
    return {
      resolution: { host, ips: last.ips, error: failure ? (failure.reason?.code ?? 'the look-up failed') : 'ENODATA' },
    };
  }
  const ips = [...new Set([...kept, ...records.map(({ address }) => address)])].sort().slice(0, MOST_IPS);
  const ttlMs = Math.max(TTL_MS.least, Math.min(TTL_MS.most, ...records.map(({ ttl }) => ttl * 1000)));
  return { resolution: { host, ips }, ttlMs };
}
