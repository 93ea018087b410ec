import { parseIp } from '../../base/ip.ts';
import { hasNodePorts } from './default-service.ts';
import type { WireService } from './wire-objects.ts';
import type { FieldErrors } from './field-errors.ts';

type Claim = string | number;

interface Range<T extends Claim> {
  readonly size: number;
  at(offset: number): T;
  has(claim: T): boolean;
}

const IPV4: Range<string> = {
  size: 65_000,
  at: (offset) => `10.96.${1 + (offset >> 8)}.${offset & 255}`,
  has: (ip) => ip.startsWith('10.96.'),
};
const IPV6: Range<string> = {
  size: 65_000,
  at: (offset) => `fd00:96::${(256 + offset).toString(16)}`,
  has: (ip) => /^fd00:96::[\da-f]+$/.test(parseIp(ip)?.canonical ?? ''),
};
const NODE_PORTS: Range<number> = {
  size: 2768,
  at: (offset) => 30_000 + offset,
  has: (port) => port >= 30_000 && port <= 32_767,
};

/** Hands out cluster IPs from 10.96.0.0/16 and fd00:96::/112, and node ports from 30000 to 32767. */
export class ServiceAllocator {
  readonly #taken = new Set<Claim>();
  readonly #cursors = new Map<object, number>();

  allocate(errors: FieldErrors, service: WireService, old: WireService | undefined): WireService {
    const { spec = {} } = service;
    if (spec.type === 'ExternalName' || spec.clusterIP === 'None') return service;
    const held = claimsOf(old);
    const claim = <T extends Claim>(field: string, range: Range<T>, wanted: T | undefined): T => {
      const value = wanted ?? this.#nextFree(range);
      if (!range.has(value)) errors.invalid(field, value, 'failed to allocate: it is not in the valid range');
      else if (this.#taken.has(value) && !held.includes(value)) {
        errors.invalid(field, value, 'failed to allocate: it is already allocated');
      }
      return value;
    };
    const clusterIPs = spec.ipFamilies?.map((family, i) =>
      claim('spec.clusterIPs', family === 'IPv6' ? IPV6 : IPV4, spec.clusterIPs?.[i]),
    );
    const automatic = hasNodePorts(spec) && spec.allocateLoadBalancerNodePorts !== false;
    const ports = spec.ports?.map((port, i) =>
      automatic || port.nodePort
        ? { ...port, nodePort: claim(`spec.ports[${i}].nodePort`, NODE_PORTS, port.nodePort) }
        : port,
    );
    return { ...service, spec: { ...spec, clusterIP: clusterIPs?.[0], clusterIPs, ports } };
  }

  track(before: WireService | undefined, after: WireService | undefined): void {
    for (const claim of claimsOf(before)) this.#taken.delete(claim);
    for (const claim of claimsOf(after)) this.#taken.add(claim);
  }

  /** A full range yields a value that is taken. */
  #nextFree<T extends Claim>(range: Range<T>): T {
    let offset = this.#cursors.get(range) ?? 0;
    for (let tries = 0; tries < range.size && this.#taken.has(range.at(offset)); tries++) {
      offset = (offset + 1) % range.size;
    }
    this.#cursors.set(range, (offset + 1) % range.size);
    return range.at(offset);
  }
}

function claimsOf(service: WireService | undefined): Claim[] {
  const { clusterIPs = [], ports = [] } = service?.spec ?? {};
  return [...clusterIPs, ...ports.flatMap((port) => port.nodePort ?? [])];
}
