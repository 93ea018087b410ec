import { jsonKind } from '../kinds/json-kind.ts';
import type { Kind, Labels, Manifest, View } from '../kind.ts';
import type { Election } from './election-options.ts';

export interface LeaseSpec {
  /** Empty or absent once released. */
  readonly holderIdentity?: string;
  readonly leaseDurationSeconds?: number;
  readonly acquireTime?: string;
  readonly renewTime?: string;
  readonly leaseTransitions?: number;
}

export interface Lease extends View {
  readonly spec?: LeaseSpec;
}

export const leaseKind: Kind<Lease> = jsonKind({
  apiVersion: 'coordination.k8s.io/v1',
  kind: 'Lease',
  plural: 'leases',
  namespaced: true,
});

/** The spec with which a candidate takes or renews the Lease. The times are for people: no candidate reads them. */
export function claimedSpec(known: Lease | undefined, election: Election, now: number): LeaseSpec {
  const spec = known?.spec ?? {};
  const renews = spec.holderIdentity === election.identity;
  return {
    ...spec,
    holderIdentity: election.identity,
    leaseDurationSeconds: Math.ceil(election.leaseDurationMs / 1000),
    acquireTime: renews ? spec.acquireTime : microTime(now),
    renewTime: microTime(now),
    leaseTransitions: (spec.leaseTransitions ?? 0) + (known && !renews ? 1 : 0),
  };
}

/** As client-go leaves a Lease that it gives up. */
export function releasedSpec({ spec }: Lease, now: number): LeaseSpec {
  const at = microTime(now);
  return { ...spec, holderIdentity: '', leaseDurationSeconds: 1, acquireTime: at, renewTime: at };
}

/** With `stored`, an update that keeps its metadata and holds only if the server still has that version. */
export function leaseManifest(
  { name, namespace }: Election,
  stored: Lease | undefined,
  spec: LeaseSpec,
  annotations: Labels,
): Manifest & { readonly spec: LeaseSpec } {
  const metadata = { ...stored?.metadata, name, namespace, annotations };
  return { apiVersion: leaseKind.apiVersion, kind: leaseKind.kind, metadata, spec };
}

function microTime(ms: number): string {
  return new Date(ms).toISOString().replace('Z', '000Z');
}
