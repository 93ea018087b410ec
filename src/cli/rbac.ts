import type { Command } from 'commander';
import { resolveElection } from '../kube/election/election-options.ts';
import { grantsFor } from './rbac/grants-for.ts';
import { rbacObjects, type ServiceAccountName } from './rbac/rbac-objects.ts';
import { addTypeFlags, chooseTypes } from './choose-types.ts';
import { namespacesFlag } from './flags/cluster-flags.ts';
import { electionFlags } from './flags/election-flags.ts';
import { addFlags, flag, readFlags, type ValueType } from './flags/flag.ts';
import { modeFlags } from './flags/mode-flags.ts';
import { namespaceName } from './flags/value-types.ts';
import { toYaml } from './to-yaml.ts';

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
    const lease = leaderElect ? resolveElection(readFlags(command, electionFlags), account.namespace) : undefined;
    const grants = grantsFor({ mode, namespaces, lease, types: await chooseTypes(command) });
    process.stdout.write(toYaml(rbacObjects(grants, account)));
  });
}
