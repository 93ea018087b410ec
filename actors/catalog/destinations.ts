import { type Condition, parseIp } from 'kube-troupe';
import type { AddressGuard } from './address-guard.ts';
import type { Address, Reachable, Resolution } from './kinds.ts';
import { isGone } from './resolution.ts';

/** An IP address that may be published and probed. */
export interface Destination {
  readonly ip: string;
  /** The DNS name that it came from, if any. */
  readonly dnsName: string | undefined;
  readonly ports: ReadonlySet<string>;
}

export interface Problem {
  readonly reason:
    | 'AddressRefused'
    | 'NameNotFound'
    | 'SocketAddress'
    | 'Unresolved'
    | 'ProtocolMismatch'
    | 'PortNotFound';
  readonly message: string;
  /** The address, if it is refused. */
  readonly ip?: string;
}

/** What became of the hosts of a Workload or an endpoint. */
export interface Found {
  readonly destinations: readonly Destination[];
  readonly problems: readonly Problem[];
}

export const NO_ANSWER_YET = 'no answer yet';

const isSocket = (host: string): boolean => host.startsWith('unix://');

export function isDnsName(host: string): boolean {
  return !isSocket(host) && !parseIp(host);
}

export function portsOf({ ports }: Address, all: Reachable['ports'] = {}): readonly string[] {
  return ports?.length ? ports : Object.keys(all);
}

/** An external address is for clients outside, so it counts only where there is no other. */
export function addressesInUse({ addresses = [] }: Reachable): readonly Address[] {
  const hasInternal = addresses.some(({ host, external }) => !external && !isSocket(host));
  return hasInternal ? addresses.filter(({ external }) => !external) : addresses;
}

/** The one place where a host becomes addresses, and where the guard judges them. */
export function destinationsOf(
  reachable: Reachable,
  resolved: readonly Resolution[] | undefined,
  guard: AddressGuard,
): Found {
  const byIp = new Map<string, Destination>();
  const problems: Problem[] = [];
  for (const address of addressesInUse(reachable)) {
    const { host } = address;
    if (isSocket(host)) {
      problems.push({ reason: 'SocketAddress', message: `${host} is a socket, which a Service cannot reach` });
      continue;
    }
    const dnsName = isDnsName(host) ? host : undefined;
    const { ips = [], error = NO_ANSWER_YET } = dnsName
      ? (resolved?.find((each) => each.host === host) ?? {})
      : { ips: [host] };
    const unresolved = isGone({ error }) ? 'NameNotFound' : ips.length === 0 && 'Unresolved';
    if (unresolved) problems.push({ reason: unresolved, message: `${host} is not resolved: ${error}` });
    for (const text of ips) {
      const ip = parseIp(text)?.canonical ?? text;
      const refusal = guard(ip);
      const ports = new Set([...(byIp.get(ip)?.ports ?? []), ...portsOf(address, reachable.ports)]);
      if (refusal)
        problems.push({ reason: 'AddressRefused', message: `${dnsName ? `${host} (${ip})` : host} ${refusal}`, ip });
      else byIp.set(ip, { ip, dnsName, ports });
    }
  }
  return { destinations: [...byIp.values()], problems };
}

/** Reads back the refusals that `destinationsOf` worded, from an object's `AddressesAccepted` condition. */
export function storedRefusals(conditions: readonly Condition[] = []): AddressGuard {
  const { message = '' } = conditions.find(({ type }) => type === 'AddressesAccepted') ?? {};
  const refusals = message.split('; ').map((part) => /^(?:\S+ \()?([^\s)]+)\)? (.*)$/.exec(part) ?? []);
  return (ip) => refusals.find(([, host = '']) => parseIp(host)?.canonical === ip)?.[2];
}
