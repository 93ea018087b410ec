// The kubelet's rules for an HTTP probe: what it sends, and what it makes of the reply.
import { hostOf, type ProbeTarget } from './probe-targets.ts';

type HttpCheck = NonNullable<ProbeTarget['http']>;

/** One request of an attempt. It names no address to connect to, so a redirect cannot change that. */
export interface HttpRequest {
  readonly tls: boolean;
  readonly port: number;
  readonly path: string;
  /** The Host header, and the others. */
  readonly host: string;
  readonly headers: HttpCheck['headers'];
  /** The hosts in a URL that mean the probed address. */
  readonly aliases: readonly string[];
  readonly redirects: number;
}

/** Servers tell probes by the prefix. */
const DEFAULT_HEADERS = { 'User-Agent': 'kube-probe/1.0 (kube-troupe-probe)', Accept: '*/*' };
const REDIRECTS = [301, 302, 303, 307, 308];
const MOST_REQUESTS = 10;

/** A header of the check replaces the default, and an empty one removes it. */
export function firstRequest(ip: string, port: number, { tls, path, dnsName, headers }: HttpCheck): HttpRequest {
  const given = (wanted: string) => headers.find(({ name }) => name.toLowerCase() === wanted.toLowerCase());
  const defaults = Object.entries(DEFAULT_HEADERS).flatMap(([name, value]) => (given(name) ? [] : { name, value }));
  const own = headers.filter(({ name, value }) => !(value ? /^host$/i : /^(host|accept|user-agent)$/i).test(name));
  const aliases = [...(dnsName ? [dnsName] : []), hostOf(ip)];
  const host = given('Host')?.value || `${aliases[0]}:${port}`;
  return { tls, port, path: path.replace(/#.*/, ''), host, headers: [...defaults, ...own], aliases, redirects: 0 };
}

/** The next request, or the failure, or nothing for a success. A redirect to another host is a success. */
export function judgeReply(
  request: HttpRequest,
  status: number,
  location: string | undefined,
): HttpRequest | string | undefined {
  if (status < 200 || status >= 400) return `HTTP ${status}`;
  if (!location || !REDIRECTS.includes(status)) return undefined;
  const base = `${request.tls ? 'https' : 'http'}://${request.aliases[0]}:${request.port}${request.path}`;
  if (!URL.canParse(location, base)) return `HTTP ${status} to a malformed location`;
  const url = new URL(location, base);
  if (!request.aliases.includes(url.hostname)) return undefined;
  const tls = url.protocol === 'https:';
  if (!tls && url.protocol !== 'http:') return `HTTP ${status} to another protocol`;
  const redirects = request.redirects + 1;
  if (redirects === MOST_REQUESTS) return `stopped after ${MOST_REQUESTS} redirects`;
  const port = Number(url.port || (tls ? 443 : 80));
  const host = URL.canParse(location) ? url.host : request.host;
  return { ...request, tls, port, path: url.pathname + url.search, host, redirects };
}
