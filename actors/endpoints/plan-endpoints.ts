import type { Endpoints, Service } from 'kube-troupe';
import {
  addressOrder,
  type Changeset,
  ENDPOINTS_MANAGED_BY_LABEL,
  ENDPOINTS_MANAGER,
  type EndpointsManifest,
  type EndpointAddress,
  type EndpointSubset,
  HEADLESS_LABEL,
  isHeadless,
  OVER_CAPACITY_ANNOTATION,
  portSetKey,
  sameLabels,
  sameReferent,
  TRIGGER_TIME_ANNOTATION,
  withLabels,
} from 'kube-troupe/unstable';
import { truncate } from './truncate.ts';

/** The write, if any, that makes the Service's Endpoints object hold these packed subsets. */
export function planEndpoints(
  service: Service,
  packed: readonly EndpointSubset[],
  before: Endpoints | undefined,
  triggerTime?: string,
): Changeset<Endpoints, EndpointsManifest> {
  const ordered = inOrderOf(before?.subsets ?? [], packed);
  const truncated = truncate(ordered);
  const subsets = truncated ?? ordered;
  const overCapacity = truncated && 'truncated';
  const labels = withLabels(service.metadata.labels, {
    [ENDPOINTS_MANAGED_BY_LABEL]: ENDPOINTS_MANAGER,
    [HEADLESS_LABEL]: isHeadless(service) ? '' : undefined,
  });
  const { namespace, name } = service.metadata;
  const { annotations: old, ...metadata } = before?.metadata ?? { namespace, name, annotations: undefined };
  const sameMetadata = sameLabels(before?.metadata.labels, labels) && old?.[OVER_CAPACITY_ANNOTATION] === overCapacity;
  if (before && sameMetadata && pairwise(before.subsets, subsets, sameSubset)) return {};

  const annotations = withLabels(old, {
    [TRIGGER_TIME_ANNOTATION]: triggerTime,
    [OVER_CAPACITY_ANNOTATION]: overCapacity,
  });
  const after: EndpointsManifest = {
    apiVersion: 'v1',
    kind: 'Endpoints',
    metadata: { ...metadata, labels, ...(Object.keys(annotations).length > 0 && { annotations }) },
    subsets,
  };
  return before ? { update: [{ before, after }] } : { create: [after] };
}

/** The order of subsets means nothing, but it decides the rounding in a truncation. So the stored order is kept. */
function inOrderOf(stored: readonly EndpointSubset[], subsets: readonly EndpointSubset[]): EndpointSubset[] {
  const places = new Map(stored.map(({ ports }, at) => [portSetKey(ports), at]));
  const placeOf = ({ ports }: EndpointSubset): number => places.get(portSetKey(ports)) ?? stored.length;
  return subsets.toSorted((a, b) => placeOf(a) - placeOf(b));
}

function sameSubset(stored: EndpointSubset, wanted: EndpointSubset): boolean {
  return (
    portSetKey(stored.ports) === portSetKey(wanted.ports) &&
    sameAddresses(stored.addresses, wanted.addresses) &&
    sameAddresses(stored.notReadyAddresses, wanted.notReadyAddresses)
  );
}

function sameAddresses(stored: readonly EndpointAddress[], wanted: readonly EndpointAddress[]): boolean {
  return stored.length === wanted.length && pairwise(stored.toSorted(addressOrder), wanted, sameAddress);
}

function sameAddress(a: EndpointAddress, b: EndpointAddress): boolean {
  return (
    a.ip === b.ip && a.hostname === b.hostname && a.nodeName === b.nodeName && sameReferent(a.targetRef, b.targetRef)
  );
}

function pairwise<T extends object>(a: readonly T[], b: readonly T[], same: (a: T, b: T) => boolean): boolean {
  return a.length === b.length && a.every((item, at) => b[at] !== undefined && same(item, b[at]));
}
