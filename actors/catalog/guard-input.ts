import {
  type Condition,
  defineKind,
  type Input,
  type Kind,
  nodeKind,
  podKind,
  serviceKind,
  type View,
} from 'kube-troupe';
import { MultiMap, parseIp } from 'kube-troupe/unstable';
import { type AddressGuard, addressGuard, CLAIMS, rangesOf } from './address-guard.ts';
import { storedRefusals } from './destinations.ts';

const serviceCidrKind: Kind<View & { readonly spec?: { readonly cidrs?: readonly string[] } }> = {
  ...defineKind({ apiVersion: 'networking.k8s.io/v1', kind: 'ServiceCIDR', plural: 'servicecidrs', namespaced: false }),
  emptyIfUnserved: true,
};

/** Gives the guard for the addresses of a Workload or a ServiceEndpoints in the subject's namespace. */
export type GuardFor = (
  object: { readonly status?: { readonly conditions?: readonly Condition[] } },
  mayWrite: boolean,
) => AddressGuard;

/** Follows the addresses that are the cluster's own. A Pod, Node or Service wakes only those who asked about its address. */
export function guardInput(allowCidrs: readonly string[]): Input<View, GuardFor> {
  const allowed = allowCidrs.length > 0 ? rangesOf(allowCidrs) : undefined;
  return {
    kinds: [serviceCidrKind, serviceKind, nodeKind, podKind],
    absent: () => () => 'has no subject',
    route(router) {
      const readers = new Set<() => void>();
      const askers = new MultiMap<() => void>();

      /** By allowed address, the `namespace/name` of its holders. */
      const holdersOf = <V extends View>(kind: Kind<V>, ipsOf: (object: V) => readonly string[]): MultiMap<string> => {
        const holders = new MultiMap<string>();
        const file = (object: V | undefined, how: 'add' | 'delete'): void => {
          if (!object || !allowed) return;
          for (const text of ipsOf(object)) {
            const ip = parseIp(text)?.canonical;
            if (!ip || !allowed.has(ip)) continue;
            holders[how](ip, `${object.metadata.namespace}/${object.metadata.name}`);
            for (const wake of askers.get(ip)) wake();
          }
        };
        for (const object of router.storeOf(kind).all()) file(object, 'add');
        router.listen(kind, (before, after) => {
          if (before && after && String(ipsOf(before)) === String(ipsOf(after))) return;
          file(before, 'delete');
          file(after, 'add');
        });
        return holders;
      };
      // Before Kubernetes 1.33 there are no ServiceCIDRs, and the Services are all that shows the range.
      const services = holdersOf(serviceKind, ({ spec }) => [spec.clusterIP]);
      const nodes = holdersOf(nodeKind, ({ ips }) => ips);
      const pods = holdersOf(podKind, ({ ips, finished }) => (finished ? [] : ips));

      const serviceCidrs = (): string[] =>
        [...router.storeOf(serviceCidrKind).all()].flatMap(({ spec }) => spec?.cidrs ?? []);
      let serviceRanges = rangesOf(serviceCidrs());
      router.listen(serviceCidrKind, () => {
        serviceRanges = rangesOf(serviceCidrs());
        for (const wake of readers) wake();
      });

      return ({ metadata: { namespace } }, notify) => {
        const wake = (): void => notify('addresses');
        const asked = new Set<string>();
        const claimOn: AddressGuard = (ip) => {
          if (readers.has(wake) && !asked.has(ip)) askers.add(ip, wake);
          asked.add(ip);
          if (serviceRanges.has(ip) || services.get(ip).size > 0) return CLAIMS.service;
          if (nodes.get(ip).size > 0) return CLAIMS.node;
          return [...pods.get(ip)].some((key) => !key.startsWith(`${namespace}/`)) ? CLAIMS.pod : undefined;
        };
        const guardFor: GuardFor = ({ status }, mayWrite) =>
          addressGuard({ allowed, claimOn, stored: mayWrite ? undefined : storedRefusals(status?.conditions) });
        readers.add(wake);
        return {
          read: () => guardFor,
          release() {
            readers.delete(wake);
            for (const ip of asked) askers.delete(ip, wake);
          },
        };
      };
    },
  };
}
