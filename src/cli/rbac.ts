import type { Command } from 'commander';
import { COMMON_LEASE, defaultLeaseName, readsCommonLease } from '../own-lease.ts';
import { grantsFor } from './rbac/grants-for.ts';
import { rbacObjects, type ServiceAccountName } from './rbac/rbac-objects.ts';
import { addTypeFlags, chooseTypes } from './choose-types.ts';
import { namespacesFlag } from './flags/cluster-flags.ts';
import { electionFlags, readElection } from './flags/election-flags.ts';
import { addFlags, flag, readFlags, type ValueType } from './flags/flag.ts';
import { modeFlags } from './flags/mode-flags.ts';
import { namespaceName } from './flags/value-types.ts';
import { toYaml } from './to-yaml.ts';
import { writeOutput } from './standard-output.ts';

const serviceAccount: ValueType<ServiceAccountName> = {
  placeholder: 'namespace/name',
  expected: 'NAMESPACE/NAME, such as kube-system/kube-troupe',
  parse(text) {
    const [, namespace = '', name = ''] = /^([^/:]+)[/:](.{1,253})$/.exec(text) ?? [];
    return [namespace, ...name.split('.')].every((label) => namespaceName.parse(label))
      ? { namespace, name }
      : undefined;
  },
};

const flags = {
  ...modeFlags,
  namespaces: namespacesFlag,
  account: flag('--service-account', serviceAccount, 'who gets the rights', 'kube-system/kube-troupe'),
};

export function define(command: Command): void {
  addFlags(command, flags);
  command.optionsGroup('Leader election:');
  addFlags(command, electionFlags);
  addTypeFlags(command);
  command.action(async () => {
    const { mode, namespaces, account, leaderElect } = readFlags(command, flags);
    const types = await chooseTypes(command);
    const lease = leaderElect ? readElection(command, defaultLeaseName(types), account.namespace) : undefined;
    const grants = grantsFor({ mode, namespaces, lease, types });
    const own =
      lease && grants.find(({ resource, resourceName }) => resource === 'leases' && resourceName === lease.name);
    if (own && readsCommonLease(types, lease.name)) grants.push({ ...own, resourceName: COMMON_LEASE, verbs: ['get'] });
    writeOutput(toYaml(rbacObjects(grants, account)));
  });
}
