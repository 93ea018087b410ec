import type { WireObject } from './wire-objects.ts';
import type { KindRules } from './kind-rules.ts';
import { integer, microTime, objectWith, string, struct } from './shape.ts';

interface WireLease extends WireObject {
  readonly spec?: { readonly leaseDurationSeconds?: number; readonly leaseTransitions?: number };
}

export const leaseRules: KindRules<WireLease> = {
  apiVersion: 'coordination.k8s.io/v1',
  kind: 'Lease',
  plural: 'leases',
  namespaced: true,
  createsOnUpdate: true,
  requiresVersion: true,
  shape: objectWith({
    spec: struct({
      holderIdentity: string,
      leaseDurationSeconds: integer,
      leaseTransitions: integer,
      acquireTime: microTime,
      renewTime: microTime,
    }),
  }),
  prepare: (lease) => ({ ...lease, spec: lease.spec ?? {} }),
  validate(errors, { spec: { leaseDurationSeconds = 1, leaseTransitions = 0 } = {} }) {
    if (leaseDurationSeconds < 1)
      errors.invalid('spec.leaseDurationSeconds', leaseDurationSeconds, 'must be greater than 0');
    if (leaseTransitions < 0) errors.invalid('spec.leaseTransitions', leaseTransitions, 'must not be negative');
  },
};
