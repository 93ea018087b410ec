import type { Endpoint } from '../../kube/kinds/endpoint-slice.ts';
import type { ObjectReference } from '../../kube/kinds/object-reference.ts';

/** What makes two entries the same endpoint, whatever their state. */
export function endpointIdentity({ addresses, hostname, targetRef }: Endpoint): string {
  const address = addresses.length === 1 ? addresses[0] : addresses.toSorted().join(',');
  return `${address} ${hostname ?? ''} ${targetRef?.namespace ?? ''}/${targetRef?.name ?? ''}`;
}

/** Whether `endpointIdentity` is equal for the two, mostly without building it. */
export function sameIdentity(a: Endpoint, b: Endpoint): boolean {
  const alike =
    a.addresses.length === 1 &&
    b.addresses.length === 1 &&
    a.addresses[0] === b.addresses[0] &&
    a.hostname === b.hostname &&
    a.targetRef?.name === b.targetRef?.name &&
    a.targetRef?.namespace === b.targetRef?.namespace;
  return alike || endpointIdentity(a) === endpointIdentity(b);
}

/** Whether two entries of one identity are in the same state. Hints are judged apart. */
export function sameEndpointState(a: Endpoint, b: Endpoint): boolean {
  return (
    a.conditions.ready === b.conditions.ready &&
    a.conditions.serving === b.conditions.serving &&
    a.conditions.terminating === b.conditions.terminating &&
    a.nodeName === b.nodeName &&
    a.zone === b.zone &&
    sameReferent(a.targetRef, b.targetRef)
  );
}

/**
 * For two entries of one identity and state. If they are equal but for hints, says so, and lets the one that was read from
 * the server trade its copies of the address and the reference for the other's, which a Pod holds anyway.
 */
export function shareParts(held: Endpoint, { addresses, hostname, targetRef }: Endpoint): boolean {
  const equal =
    addresses.length === 1 &&
    held.hostname === hostname &&
    held.targetRef?.uid === targetRef?.uid &&
    held.targetRef?.resourceVersion === targetRef?.resourceVersion;
  // A frozen view keeps its own.
  if (equal && held.targetRef !== targetRef && Reflect.set(held, 'targetRef', targetRef))
    Reflect.set(held, 'addresses', addresses);
  return equal;
}

/** Consumers take an unset condition as ready. */
export function isReady(endpoint: Endpoint): boolean {
  return endpoint.conditions.ready !== false;
}

/** Compares two references in all but resourceVersion, which alone is never worth a write. */
export function sameReferent(a: ObjectReference | undefined, b: ObjectReference | undefined): boolean {
  if (!a || !b) return a === b;
  return (
    // A Pod from a file may have no UID, and an empty one is stored as none.
    (a.uid ?? '') === (b.uid ?? '') &&
    a.name === b.name &&
    a.namespace === b.namespace &&
    a.kind === b.kind &&
    a.apiVersion === b.apiVersion &&
    a.fieldPath === b.fieldPath
  );
}
