import { ELECTION_DEFAULTS } from '../../kube/election/election-options.ts';
import { flag } from './flag.ts';
import { duration, namespaceName, oneOf, text } from './value-types.ts';

const { name, leaseDurationMs, renewDeadlineMs, retryPeriodMs } = ELECTION_DEFAULTS;
const period = (suffix: string, help: string, ms: number) =>
  flag(`--leader-elect-${suffix}`, duration, help, `${ms / 1000}s`);

/** kube-controller-manager's flags. Their values are the options of `resolveElection`. */
export const electionFlags = {
  name: flag('--leader-elect-resource-name', text('name'), "the Lease's name", name),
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
