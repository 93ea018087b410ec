import { BlockList } from 'node:net';
import { defineKind, InputError, type Kind, type View } from 'kube-troupe';
import { familyOf, aggregate, type Input, parseCidr, parseIp } from 'kube-troupe/unstable';

interface ServiceCidr extends View {
  readonly spec?: { readonly cidrs?: readonly string[] };
}

const serviceCidrKind: Kind<ServiceCidr> = {
  ...defineKind<ServiceCidr>({
    apiVersion: 'networking.k8s.io/v1',
    kind: 'ServiceCIDR',
    plural: 'servicecidrs',
    namespaced: false,
  }),
  emptyIfUnserved: true,
};

/** Says why an IP address may be neither published nor probed, or nothing if it may. */
export type AddressGuard = (ip: string) => string | undefined;

/** Throws `InputError` for what is no CIDR. */
export function rangesOf(cidrs: Iterable<string>): (ip: string) => boolean {
  // One list for both families would let `::/0` match IPv4.
  const lists = { IPv4: new BlockList(), IPv6: new BlockList() };
  for (const cidr of cidrs) {
    const ip = parseCidr(cidr);
    if (!ip) {
      throw new InputError(`"${cidr}" is no CIDR: give a range such as 192.0.2.0/24 or 2001:db8::/32`);
    }
    lists[ip.family].addSubnet(ip.canonical, ip.bits, ip.family === 'IPv4' ? 'ipv4' : 'ipv6');
  }
  return (ip) => (familyOf(ip) === 'IPv6' ? lists.IPv6.check(ip, 'ipv6') : lists.IPv4.check(ip, 'ipv4'));
}

/** "This host", multicast and broadcast, beyond what slices refuse. */
const isNoHost = rangesOf(['0.0.0.0/8', '224.0.0.0/4', '255.255.255.255/32', 'ff00::/8']);

export function addressGuard(allowCidrs: readonly string[], serviceCidrs: Iterable<string>): AddressGuard {
  const [isAllowed, isService] = [rangesOf(allowCidrs), rangesOf(serviceCidrs)];
  return (text) => {
    const ip = parseIp(text);
    if (!ip?.routable || isNoHost(ip.canonical)) return 'is loopback, link-local or no address of a host';
    if (isService(ip.canonical)) return "is in the cluster's Service range";
    return isAllowed(ip.canonical) ? undefined : 'is outside --allow-cidr';
  };
}

/** The guard as an input, which follows the cluster's ServiceCIDR objects. */
export function guardInput(allowCidrs: readonly string[]): Input<View, AddressGuard> {
  const initial = addressGuard(allowCidrs, []);
  const create = () => {
    const byName = new Map<string, readonly string[]>();
    return {
      value: initial,
      update(before: ServiceCidr | undefined, after: ServiceCidr | undefined): boolean {
        if (before) byName.delete(before.metadata.name);
        if (after) byName.set(after.metadata.name, after.spec?.cidrs ?? []);
        this.value = addressGuard(allowCidrs, [...byName.values()].flat());
        return String(before?.spec?.cidrs) !== String(after?.spec?.cidrs);
      },
    };
  };
  // Every subject needs it, so a bound actor never sees `undefined`.
  return { ...aggregate(serviceCidrKind, { create }), absent: () => 'has no subject' } as Input<View, AddressGuard>;
}
