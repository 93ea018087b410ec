import { type Ip, parseIp } from './ip.ts';

/** Reads a range such as `192.0.2.0/24`. */
export function parseCidr(text: string): (Ip & { readonly bits: number }) | undefined {
  const [, address = '', digits] = /^(.*)\/(\d{1,3})$/.exec(text) ?? [];
  const [ip, bits] = [parseIp(address), Number(digits)];
  // The length of an IPv4-mapped range would be counted from the wrong bit.
  if (!ip || (ip.family === 'IPv4' && address.includes(':'))) return undefined;
  return bits <= (ip.family === 'IPv4' ? 32 : 128) ? { ...ip, bits } : undefined;
}
