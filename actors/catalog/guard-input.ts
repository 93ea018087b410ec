import {
  type Condition,
  defineKind,
  type Input,
  type InputKit,
  nodeKind,
  parseIp,
  podKind,
  serviceKind,
  type View,
} from 'kube-troupe';
import { type AddressGuard, addressGuard, allowanceOf, CLAIMS, rangesOf } from './address-guard.ts';
import { storedRefusals } from './destinations.ts';

type ServiceCidr = View & { readonly spec?: { readonly cidrs?: readonly string[] } };

const serviceCidrKind = defineKind<ServiceCidr>({
  apiVersion: 'networking.k8s.io/v1',
  kind: 'ServiceCIDR',
  plural: 'servicecidrs',
  namespaced: false,
  emptyIfUnserved: true,
});

/** Gives the guard for the addresses of a Workload or a ServiceEndpoints in the subject's namespace. */
export type GuardFor = (
  object: { readonly status?: { readonly conditions?: readonly Condition[] } },
  mayWrite: boolean,
) => AddressGuard;

/**
 * Follows the addresses that are the cluster's own. A Pod, Node or Service wakes only those who asked about its address.
 * Every type gets the same input, and so they share its indexes.
 */
export function guardInput(allowCidrs: readonly string[]): <S extends View>(kit: InputKit<S>) => Input<View, GuardFor> {
  const allowance = allowCidrs.length > 0 ? allowanceOf(allowCidrs) : undefined;
  const allowedOf = (ips: readonly string[]): string[] =>
    allowance ? ips.flatMap((text) => parseIp(text)?.canonical ?? []).filter((ip) => allowance.somewhere.has(ip)) : [];
  const make = ({ derived, indexed, summed }: InputKit<View>): Input<View, GuardFor> =>
    derived(
      {
        serviceRanges: summed(serviceCidrKind, { create: serviceRanges }),
        // Before Kubernetes 1.33 there are no ServiceCIDRs, and the Services are all that shows the range.
        services: indexed(serviceKind, ({ spec }) => allowedOf([spec.clusterIP])),
        nodes: indexed(nodeKind, ({ ips }) => allowedOf(ips)),
        pods: indexed(podKind, ({ ips, finished }) => (finished ? [] : allowedOf(ips))),
      },
      ({ serviceRanges, services, nodes, pods }, subject): GuardFor => {
        const claimOn: AddressGuard = (ip) => {
          if (serviceRanges?.has(ip) || services.get(ip).length > 0) return CLAIMS.service;
          if (nodes.get(ip).length > 0) return CLAIMS.node;
          return pods.get(ip).some(({ metadata }) => metadata.namespace !== subject?.metadata.namespace)
            ? CLAIMS.pod
            : undefined;
        };
        const allowed = allowance?.in(subject?.metadata.namespace ?? '');
        return ({ status }, mayWrite) =>
          addressGuard({ allowed, claimOn, stored: mayWrite ? undefined : storedRefusals(status?.conditions) });
      },
    );
  let input: Input<View, GuardFor> | undefined;
  return (kit) => (input ??= make(kit as unknown as InputKit<View>));
}

function serviceRanges() {
  const byName = new Map<string, readonly string[]>();
  return {
    value: rangesOf([]),
    update(before: ServiceCidr | undefined, after: ServiceCidr | undefined): boolean {
      if (before) byName.delete(before.metadata.name);
      if (after) byName.set(after.metadata.name, after.spec?.cidrs ?? []);
      this.value = rangesOf([...byName.values()].flat());
      return String(before?.spec?.cidrs) !== String(after?.spec?.cidrs);
    },
  };
}
