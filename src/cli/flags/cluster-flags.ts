import { flag, listFlag } from './flag.ts';
import { namespaceName, text } from './value-types.ts';

/** Their values are the options of `connect`. */
export const clusterFlags = {
  kubeconfig: flag('--kubeconfig', text('file'), 'the kubeconfig (default: KUBECONFIG, ~/.kube/config, in-cluster)'),
  context: flag('--context', text('name'), "the kubeconfig's context to use (default: the current one)"),
};

export const namespacesFlag = listFlag(
  '-n, --namespace',
  namespaceName,
  'only this namespace; repeatable (default: all)',
  ',',
);
