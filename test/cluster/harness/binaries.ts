import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

const NAMES = ['etcd', 'kube-apiserver', 'kube-controller-manager', 'kubectl'] as const;
export type Binaries = Record<(typeof NAMES)[number], string>;

const version = process.env.KUBE_TROUPE_K8S_VERSION || '1.34.3';
const prefix = join(homedir(), '.cache', 'kube-troupe', `k8s-${version}`);

export const HOW_TO_GET_BINARIES =
  `set KUBEBUILDER_ASSETS to a folder with ${NAMES.join(', ')}, ` +
  'or put micromamba or conda on PATH to have them installed from conda-forge';

/** Each program comes from KUBEBUILDER_ASSETS, else from the cache: envtest's bundle has no controller manager. */
export function findBinaries(): Binaries | undefined {
  const folders = [process.env.KUBEBUILDER_ASSETS, join(prefix, 'bin')].filter((folder) => !!folder) as string[];
  const found = NAMES.map((name) => [name, folders.map((folder) => join(folder, name)).find(existsSync)]);
  return found.every(([, path]) => path) ? Object.fromEntries(found) : undefined;
}

/** Like `findBinaries`, but first fills the cache from conda-forge if that is needed and possible. */
export function provideBinaries(): Binaries | undefined {
  const packages = [`kubernetes-server=${version}`, `kubernetes-client=${version}`, 'etcd'];
  for (const installer of ['micromamba', 'conda']) {
    if (findBinaries()) break;
    if (spawnSync(installer, ['--version']).status !== 0) continue;
    console.error(`Installing Kubernetes ${version} from conda-forge into ${prefix}`);
    const args = ['create', '--yes', '--quiet', '--prefix', prefix, '--override-channels', '--channel', 'conda-forge'];
    spawnSync(installer, [...args, ...packages], { stdio: ['ignore', 2, 2] });
  }
  return findBinaries();
}
