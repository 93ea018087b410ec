import { createHash, timingSafeEqual } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';

/** All that decides whether a request may see the inspector. */
export interface Caller {
  readonly socket: { readonly remoteAddress?: string; readonly localAddress?: string };
  readonly headers: IncomingHttpHeaders;
}

const COOKIE = 'troupe-inspector';

const LOOPBACK = /^(::1|(::ffff:)?127\.[\d.]+)$/;
/** What proxies, and the sidecars of Istio and Linkerd, add to a request. */
const PROXY_HEADER = /^(forwarded|via|x-real-ip|(x-forwarded|x-envoy|l5d)-.*)$/;

/** With a token set, whoever presents it; without one, local callers. */
export function admits(caller: Caller, token: string | undefined): boolean {
  return token === undefined ? isLocal(caller) : presents(caller, token);
}

/**
 * From and to loopback, which a sidecar that dials the Pod's address is not; unforwarded; and naming a loopback host,
 * which a page that has rebound its DNS name cannot.
 */
function isLocal({ socket: { remoteAddress = '', localAddress = '' }, headers }: Caller): boolean {
  return (
    LOOPBACK.test(remoteAddress) &&
    LOOPBACK.test(localAddress) &&
    !Object.keys(headers).some((name) => PROXY_HEADER.test(name)) &&
    /^(localhost|127(\.\d{1,3}){3}|\[::1\])(:\d+)?$/i.test(headers.host ?? '')
  );
}

/** As a bearer token, or in the cookie that `cookieFor` sets. */
function presents({ headers: { authorization = '', cookie = '' } }: Caller, token: string): boolean {
  const bearer = /^Bearer +(.+)$/i.exec(authorization)?.[1];
  const cookies = cookie.split(';').map((pair) => pair.trim());
  return (
    (bearer !== undefined && sameSecret(bearer, token)) || cookies.some((pair) => sameSecret(pair, pairFor(token)))
  );
}

export function cookieFor(token: string): string {
  return `${pairFor(token)}; HttpOnly; SameSite=Lax`;
}

/** Takes the same time wherever the two differ. */
export function sameSecret(a: string, b: string): boolean {
  return timingSafeEqual(digest(a), digest(b));
}

/** A browser sent it for a page of another origin. Other programs send neither header. */
export function isCrossOrigin({ origin, host, 'sec-fetch-site': site }: IncomingHttpHeaders): boolean {
  if (site !== undefined && site !== 'same-origin' && site !== 'none') return true;
  return origin !== undefined && origin !== `http://${host}` && origin !== `https://${host}`;
}

function pairFor(token: string): string {
  return `${COOKIE}=${digest(token).toString('hex')}`;
}

function digest(text: string): Buffer {
  return createHash('sha256').update(text).digest();
}
