import { familyOf } from 'kube-troupe';
import { addressesInUse, type Destination, portsOf } from './destinations.ts';
import type { Check, Workload } from './kinds.ts';

/** One check on one address, with the defaults of Pod probes. */
export interface ProbeTarget {
  /** Identifies its result in the Workload's status. */
  readonly target: string;
  readonly ip: string;
  readonly port: number;
  /** A TCP check has neither this nor `http`. */
  readonly grpc?: { readonly service: string };
  readonly http?: {
    readonly tls: boolean;
    readonly path: string;
    /** For the Host header and for SNI. It is never resolved. */
    readonly dnsName: string | undefined;
    readonly headers: readonly { readonly name: string; readonly value: string }[];
  };
  readonly initialDelayMs: number;
  readonly periodMs: number;
  readonly timeoutMs: number;
  readonly successThreshold: number;
  readonly failureThreshold: number;
}

/** A check on a named port is for the addresses that serve that port. One on a number, or on a port that none serves, is for all. */
export function probeTargets({ spec }: Workload, destinations: readonly Destination[]): ProbeTarget[] {
  const targets = new Map<string, ProbeTarget>();
  const served = new Set(addressesInUse(spec ?? {}).flatMap((address) => portsOf(address, spec?.ports)));
  for (const [at, check] of (spec?.checks ?? []).entries()) {
    const given = (check.tcpSocket ?? check.httpGet ?? check.grpc)?.port;
    const port = typeof given === 'string' ? spec?.ports?.[given]?.port : given;
    for (const destination of destinations) {
      if (!port || (typeof given === 'string' && served.has(given) && !destination.ports.has(given))) continue;
      const probe = targetOf(check, destination, port);
      // Two checks of one URL may differ in their headers or thresholds.
      const target = targets.has(probe.target) ? `${probe.target} (checks[${at}])` : probe.target;
      targets.set(target, { ...probe, target });
    }
  }
  return [...targets.values()];
}

/** The longest that a probe takes to call a dead address failing. */
export function windowOf({ periodMs, timeoutMs, failureThreshold }: ProbeTarget): number {
  return Math.max(periodMs, timeoutMs) * failureThreshold + timeoutMs;
}

/** An address as a URL has it. */
export function hostOf(ip: string): string {
  return familyOf(ip) === 'IPv6' ? `[${ip}]` : ip;
}

export function ipOfTarget(target: string): string {
  const [, v6, v4] = /:\/\/(?:\[(.+?)\]|([\d.]+)):/.exec(target) ?? [];
  return v6 ?? v4 ?? '';
}

function targetOf(check: Check, { ip, dnsName }: Destination, port: number): ProbeTarget {
  const { name, httpGet, grpc, initialDelaySeconds = 0, periodSeconds = 10, timeoutSeconds = 1 } = check;
  const { successThreshold = 1, failureThreshold = 3 } = check;
  const { path = '/', scheme = 'HTTP', httpHeaders: headers = [] } = httpGet ?? {};
  const authority = `${hostOf(ip)}:${port}`;
  const service = grpc?.service ?? '';
  const plain = grpc ? `grpc://${authority}/${service}` : `tcp://${authority}`;
  const url = httpGet ? `${scheme.toLowerCase()}://${authority}${path}` : plain;
  return {
    target: name ? `${name} ${url}` : url,
    ip,
    port,
    http: httpGet && { tls: scheme === 'HTTPS', path, dnsName, headers },
    grpc: grpc && { service },
    initialDelayMs: initialDelaySeconds * 1000,
    periodMs: periodSeconds * 1000,
    timeoutMs: timeoutSeconds * 1000,
    successThreshold,
    failureThreshold,
  };
}
