import { annotated, sameLabels } from '../../base/labels.ts';
import { controllerReference } from '../../kube/controller-reference.ts';
import type { EndpointAddress, EndpointSubset, Endpoints } from '../../kube/kinds/endpoints.ts';
import { type Service, serviceKind } from '../../kube/kinds/service.ts';
import { portSetKey } from '../slices/port-set.ts';
import { sameReferent } from '../slices/endpoint-identity.ts';
import { serviceLabels } from '../slices/service-template.ts';
import { TRIGGER_TIME_ANNOTATION } from '../slices/slice-labels.ts';
import { isOwnedBy } from '../slices/slice-template.ts';
import { addressOrder } from './address-order.ts';
import {
  ENDPOINTS_MANAGED_BY_LABEL,
  ENDPOINTS_MANAGER,
  OVER_CAPACITY_ANNOTATION,
  SKIP_MIRROR_LABEL,
} from './endpoints-labels.ts';
import type { EndpointsChangeset, EndpointsManifest } from './frozen-endpoints.ts';
import { truncate } from './truncate.ts';

/**
 * The write, if any, that makes the Service's Endpoints object hold these packed subsets. Under another `manager` than
 * the stock one, the Service has no selector: so the object opts out of mirroring, and the Service owns it.
 */
export function planEndpoints(
  service: Service,
  packed: readonly EndpointSubset[],
  before: Endpoints | undefined,
  triggerTime?: string,
  manager: string = ENDPOINTS_MANAGER,
): EndpointsChangeset & { readonly truncated: boolean } {
  const ordered = inOrderOf(before?.subsets ?? [], packed);
  const cut = truncate(ordered);
  const [subsets, truncated, overCapacity] = [cut ?? ordered, cut !== undefined, cut && 'truncated'];
  const owner = manager === ENDPOINTS_MANAGER ? undefined : controllerReference(serviceKind, service);
  const labels = {
    ...serviceLabels(service),
    [ENDPOINTS_MANAGED_BY_LABEL]: manager,
    ...(owner && { [SKIP_MIRROR_LABEL]: 'true' }),
  };
  const adopts = owner && !(before && isOwnedBy(before, owner));
  const { namespace, name } = service.metadata;
  const edits = { [TRIGGER_TIME_ANNOTATION]: triggerTime, [OVER_CAPACITY_ANNOTATION]: overCapacity };
  const metadata = annotated(
    { ...before?.metadata, namespace, name, labels, ...(adopts && { ownerReferences: [owner] }) },
    edits,
  );
  const [was, is] = [before?.metadata, metadata].map((it) => it?.annotations?.[OVER_CAPACITY_ANNOTATION]);
  const sameMetadata = sameLabels(before?.metadata.labels, labels) && was === is && !adopts;
  if (before && sameMetadata && pairwise(before.subsets, subsets, sameSubset)) return { truncated };
  const after: EndpointsManifest = { apiVersion: 'v1', kind: 'Endpoints', metadata, subsets };
  return before ? { update: [{ before, after }], truncated } : { create: [after], truncated };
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
