import { createHash, timingSafeEqual } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';

/** All that decides whether a request may see the inspector. */
export interface Caller {
  readonly address: string | undefined;
  readonly headers: IncomingHttpHeaders;
}

const COOKIE = 'troupe-inspector';

/** A loopback peer that also names a loopback host, which a page that has rebound its DNS name cannot. */
export function isLocal({ address = '', headers: { host = '' } }: Caller): boolean {
  const fromLoopback = /^(::1|(::ffff:)?127\.[\d.]+)$/.test(address);
  return fromLoopback && /^(localhost|127(\.\d{1,3}){3}|\[::1\])(:\d+)?$/i.test(host);
}

/** As a bearer token, or in the cookie that `cookieFor` sets. */
export function presents({ headers: { authorization = '', cookie = '' } }: Caller, token: string): boolean {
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
