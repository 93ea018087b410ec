export type IpFamily = 'IPv4' | 'IPv6';

export interface Ip {
  readonly family: IpFamily;
  /** No leading zeros; IPv6 as in RFC 5952. */
  readonly canonical: string;
  /** The API server accepts it as an endpoint: not unspecified, loopback, link-local or link-local multicast. */
  readonly routable: boolean;
}

const DOTTED = /^(\d+)\.(\d+)\.(\d+)\.(\d+)$/;
const IPV6_CHARACTERS = /^[0-9a-f:.]+$/i;
const MAPPED = /^::ffff:([0-9a-f]{1,4}):([0-9a-f]{1,4})$/;
const UNROUTABLE_V6 = /^(::1?$|fe[89ab][0-9a-f]:|ff[0-9a-f]2:)/;

/** Reads an address as Kubernetes does: leading zeros are decimal, and an IPv4-mapped address is IPv4. */
export function parseIp(text: string): Ip | undefined {
  return text.includes(':') ? parseV6(text) : parseV4(text);
}

/** The family of an address that is already canonical. */
export function familyOf(canonical: string): IpFamily {
  return canonical.includes(':') ? 'IPv6' : 'IPv4';
}

function parseV4(text: string): Ip | undefined {
  const match = DOTTED.exec(text);
  return match ? fromOctets(Number(match[1]), Number(match[2]), Number(match[3]), Number(match[4]), text) : undefined;
}

function fromOctets(a: number, b: number, c: number, d: number, text?: string): Ip | undefined {
  if (Math.max(a, b, c, d) > 255) return undefined;
  const canonical = `${a}.${b}.${c}.${d}`;
  const unroutable = a + b + c + d === 0 || a === 127 || (a === 169 && b === 254) || (a === 224 && b + c === 0);
  // The caller's own string, where it is the same, saves memory.
  return { family: 'IPv4', canonical: canonical === text ? text : canonical, routable: !unroutable };
}

function parseV6(text: string): Ip | undefined {
  if (!IPV6_CHARACTERS.test(text)) return undefined;
  const tailAt = text.lastIndexOf(':') + 1;
  const tail = text.slice(tailAt);
  const url = `http://[${text.slice(0, tailAt)}${parseV4(tail)?.canonical ?? tail}]`;
  if (!URL.canParse(url)) return undefined;
  const canonical = new URL(url).hostname.slice(1, -1);
  const mapped = MAPPED.exec(canonical);
  if (!mapped) return { family: 'IPv6', canonical, routable: !UNROUTABLE_V6.test(canonical) };
  const [high, low] = [Number(`0x${mapped[1]}`), Number(`0x${mapped[2]}`)];
  return fromOctets(high >> 8, high & 255, low >> 8, low & 255);
}
