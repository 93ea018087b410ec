import type { Command } from 'commander';
import { ELECTION_DEFAULTS, type Election, resolveElection } from '../../kube/election/election-options.ts';
import { flag, readFlags } from './flag.ts';
import { duration, namespaceName, oneOf, text } from './value-types.ts';

const { leaseDurationMs, renewDeadlineMs, retryPeriodMs } = ELECTION_DEFAULTS;
const period = (suffix: string, help: string, ms: number) =>
  flag(`--leader-elect-${suffix}`, duration, help, `${ms / 1000}s`);

/** kube-controller-manager's flags. Their values are the options of `resolveElection`. */
export const electionFlags = {
  name: flag(
    '--leader-elect-resource-name',
    text('name'),
    "the Lease's name (default: kube-troupe, or for your own types alone kube-troupe-TYPE, after the first)",
  ),
  namespace: flag(
    '--leader-elect-resource-namespace',
    namespaceName,
    "the Lease's namespace (default: the Pod's, else kube-system)",
  ),
  lock: flag('--leader-elect-resource-lock', oneOf(['leases']), 'the kind of lock', 'leases'),
  leaseDurationMs: period('lease-duration', 'how long a standby waits after the last renewal', leaseDurationMs),
  renewDeadlineMs: period('renew-deadline', 'how long a leader writes after its last renewal', renewDeadlineMs),
  retryPeriodMs: period('retry-period', 'the pause between renewals', retryPeriodMs),
};

export function readElection(command: Command, defaultName: string, podNamespace?: string): Election {
  const { name = defaultName, ...rest } = readFlags(command, electionFlags);
  return resolveElection({ name, ...rest }, podNamespace);
}
