import { InputError } from '../../base/input-error.ts';

/** A proxy's URL; a bare `host:port` means HTTP. The message leaves the value out, as it may hold a password. */
export function parseProxy(value: string, setting: string): URL {
  const address = value.includes('://') ? value : `http://${value}`;
  if (/^(https?|socks5h?):\/\/[^/]/i.test(address) && URL.canParse(address)) return new URL(address);
  throw new InputError(`${setting} is not a proxy's URL; use http://, https:// or socks5:// with a host and port`);
}
