import { familyOf } from 'kube-troupe';
import type { Resolution } from './kinds.ts';
import { MOST_IPS } from './schema-parts.ts';

/** What DNS said of one family: its records, which may be none, or why that is not known. */
export type Answer = { readonly records: readonly DnsRecord[] } | { readonly failure: string };

export interface DnsRecord {
  readonly address: string;
  readonly ttl: number;
}

/** How long the addresses of a name that is gone stay, so that a record can be replaced without an outage. */
const GRACE_MS = 300_000;
const GONE = 'no such name since ';
const TTL_MS = { least: 1000, most: 3_600_000 };

/** When DNS first said that the name has no address, if it has given none since. It is stored, to outlast a restart. */
function goneSince({ error }: Pick<Resolution, 'error'>): number | undefined {
  const since = error?.startsWith(GONE) ? Date.parse(error.slice(GONE.length)) : Number.NaN;
  return Number.isNaN(since) ? undefined : since;
}

export function isGone(resolution: Pick<Resolution, 'error'>): boolean {
  return goneSince(resolution) !== undefined;
}

/** What is known after a look-up, and for how long at most. A family whose query fails keeps its addresses. */
export function nextResolution(
  last: Resolution,
  answers: Readonly<Record<'IPv4' | 'IPv6', Answer>>,
  now: number,
): { resolution: Resolution; validMs: number } {
  const { host } = last;
  const records = Object.values(answers).flatMap((answer) => ('records' in answer ? answer.records : []));
  const [failure] = Object.values(answers).flatMap((answer) => ('failure' in answer ? answer.failure : []));
  const kept = last.ips.filter((ip) => 'failure' in answers[familyOf(ip)]);
  if (records.length > 0) {
    const ips = [...new Set([...kept, ...records.map(({ address }) => address)])].sort().slice(0, MOST_IPS);
    const validMs = Math.max(TTL_MS.least, Math.min(TTL_MS.most, ...records.map(({ ttl }) => ttl * 1000)));
    return { resolution: { host, ips, ...(failure && { error: failure }) }, validMs };
  }
  const denied = !failure || kept.length < last.ips.length;
  const stored = goneSince(last);
  if (stored === undefined && !denied) return { resolution: { host, ips: kept, error: failure }, validMs: Infinity };
  // A time in the future is by another clock, and is not believed.
  const since = Math.min(stored ?? now, now);
  const leftMs = since + GRACE_MS - now;
  return {
    resolution: { host, ips: leftMs > 0 ? last.ips : kept, error: GONE + new Date(since).toISOString() },
    validMs: leftMs > 0 ? leftMs : Infinity,
  };
}
