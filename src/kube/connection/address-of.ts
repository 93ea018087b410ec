import { isIPv4 } from 'node:net';

export interface Address {
  /** An IPv6 address has no brackets here. */
  readonly host: string;
  readonly port: number;
  readonly isLoopback: boolean;
}

/** Where a server's or a proxy's URL leads. */
export function addressOf(url: URL): Address {
  const host = url.hostname.replace(/^\[|\]$/g, '');
  const defaultPort = url.protocol === 'https:' ? 443 : url.protocol === 'http:' ? 80 : 1080;
  return {
    host,
    port: url.port ? Number(url.port) : defaultPort,
    isLoopback: host === 'localhost' || host === '::1' || (isIPv4(host) && host.startsWith('127.')),
  };
}

/** Whether a secret may be sent there: none leaves the machine in the clear. */
export function isConfidential(url: URL): boolean {
  return url.protocol === 'https:' || addressOf(url).isLoopback;
}
