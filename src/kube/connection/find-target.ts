import { existsSync } from 'node:fs';
import { isIPv6 } from 'node:net';
import { delimiter, join, resolve } from 'node:path';
import { InputError } from '../../base/input-error.ts';
import { proxyFor } from './proxy-for.ts';
import { readKubeconfig } from './read-kubeconfig.ts';
import { readText } from './read-text.ts';
import type { Target } from './target.ts';
import { targetOfContext } from './target-of-context.ts';

export interface Lookup {
  /** The one file to read. Default: `KUBECONFIG`, then the home file, then the Pod's service account. */
  readonly kubeconfig?: string;
  /** Default: the kubeconfig's current context. */
  readonly context?: string;
  readonly env: NodeJS.ProcessEnv;
  /** Default: where the kubelet mounts it. */
  readonly serviceAccountDirectory?: string;
}

/** kubectl's lookup: the flag, else the files of `KUBECONFIG` that exist, else the home file; failing those, the Pod. */
export function findTarget(lookup: Lookup): Target {
  const target = fromFiles(lookup);
  return { ...target, proxy: target.proxy ?? proxyFor(new URL(target.server), lookup.env) };
}

function fromFiles(lookup: Lookup): Target {
  const candidates = defaultFiles(lookup.env);
  const files = lookup.kubeconfig ? [lookup.kubeconfig] : candidates.filter((file) => existsSync(file));
  const configs = files.map((file) => readKubeconfig(resolve(file)));
  const context = lookup.context || configs.map((config) => config.text('current-context')).find(Boolean);
  if (context && configs.length > 0) return targetOfContext(configs, context);

  const pod = context || lookup.kubeconfig ? undefined : fromPod(lookup);
  if (pod) return pod;
  const quoted = (paths: string[]): string => paths.map((path) => JSON.stringify(path)).join(', ');
  throw new InputError(
    files.length > 0
      ? `kubeconfig ${quoted(files)} sets no current-context; pass --context or run "kubectl config use-context"`
      : `no kubeconfig found at ${quoted(candidates) || '~/.kube/config'}; pass --kubeconfig or set KUBECONFIG`,
  );
}

function defaultFiles(env: NodeJS.ProcessEnv): string[] {
  if (env.KUBECONFIG) return env.KUBECONFIG.split(delimiter).filter(Boolean);
  const home = env.HOME || env.USERPROFILE;
  return home ? [join(home, '.kube', 'config')] : [];
}

function fromPod(lookup: Lookup): Target | undefined {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port } = lookup.env;
  if (!host || !port) return undefined;
  const server = `https://${isIPv6(host) ? `[${host}]` : host}:${port}`;
  if (!URL.canParse(server)) {
    throw new InputError('KUBERNETES_SERVICE_HOST and _PORT are not an address; correct them or pass --kubeconfig');
  }
  const directory = lookup.serviceAccountDirectory ?? '/var/run/secrets/kubernetes.io/serviceaccount';
  const tokenFile = join(directory, 'token');
  if (!existsSync(tokenFile)) {
    throw new InputError(
      'this Pod has no service account token and no kubeconfig; set automountServiceAccountToken or pass --kubeconfig',
    );
  }
  const namespaceFile = join(directory, 'namespace');
  return {
    server,
    namespace: existsSync(namespaceFile) ? readText(namespaceFile, 'the namespace file').trim() : '',
    inPod: true,
    authority: { field: 'certificate-authority', file: join(directory, 'ca.crt') },
    insecure: false,
    user: { tokenFile },
  };
}
