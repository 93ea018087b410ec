import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { isDnsSubdomain } from '../../base/label-selector.ts';
import { InputError } from '../../base/input-error.ts';

export interface ElectionOptions {
  /** Unique to this process: one that finds its identity in the Lease takes it at once. Default: a new one. */
  readonly identity?: string;
  /** Of the Lease. Default: `kube-troupe`. */
  readonly name?: string;
  /** Of the Lease. Default: the Pod's, else `kube-system`. */
  readonly namespace?: string;
  /** How long a standby waits after the last renewal that it saw. Default: 15,000. */
  readonly leaseDurationMs?: number;
  /** How long after sending its last good renewal a leader may write. Default: 10,000. */
  readonly renewDeadlineMs?: number;
  /** The pause between renewals, and between failed attempts. Default: 2,000. */
  readonly retryPeriodMs?: number;
}

export type Election = Required<ElectionOptions>;

export const ELECTION_DEFAULTS: Omit<Election, 'identity'> = {
  name: 'kube-troupe',
  namespace: 'kube-system',
  leaseDurationMs: 15_000,
  renewDeadlineMs: 10_000,
  retryPeriodMs: 2000,
};

/** A standby's pause is longer than the retry period by up to this factor of it. */
export const JITTER = 1.2;

/** Whoever holds one of these stops a part of the control plane. */
const RESERVED_NAMES = ['kube-controller-manager', 'kube-scheduler', 'cloud-controller-manager'];

/** Fills in the defaults, or throws `InputError` for settings that would not be safe. */
export function resolveElection(options: ElectionOptions, podNamespace = ELECTION_DEFAULTS.namespace): Election {
  const {
    identity = `${hostname()}_${randomUUID()}`,
    name = ELECTION_DEFAULTS.name,
    namespace = podNamespace,
  } = options;
  const { leaseDurationMs = ELECTION_DEFAULTS.leaseDurationMs } = options;
  const { renewDeadlineMs = ELECTION_DEFAULTS.renewDeadlineMs } = options;
  const { retryPeriodMs = ELECTION_DEFAULTS.retryPeriodMs } = options;
  const need = (holds: boolean, fault: string): void => {
    if (!holds) throw new InputError(fault);
  };
  need(identity !== '', 'leader election needs an identity');
  need(
    isDnsSubdomain(name),
    `the Lease cannot be named "${name}": give at most 253 lower-case letters, digits, inner dashes and dots`,
  );
  need(
    !RESERVED_NAMES.includes(name),
    `the Lease cannot be named "${name}": holding it would stop all of the real ${name}; choose another name`,
  );
  need(retryPeriodMs > 0, "leader election's retry period must be above 0");
  need(
    renewDeadlineMs > JITTER * retryPeriodMs,
    `leader election's renew deadline (${renewDeadlineMs} ms) must be above ${JITTER} times its retry period (${retryPeriodMs} ms)`,
  );
  need(
    leaseDurationMs > renewDeadlineMs,
    `leader election's lease duration (${leaseDurationMs} ms) must be above its renew deadline (${renewDeadlineMs} ms)`,
  );
  return { identity, name, namespace, leaseDurationMs, renewDeadlineMs, retryPeriodMs };
}
