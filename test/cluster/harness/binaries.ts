import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

const NAMES = ['etcd', 'kube-apiserver', 'kube-controller-manager', 'kubectl'] as const;
export type Binaries = Record<(typeof NAMES)[number], string>;

/** The release whose controller manager is the judge of behaviour, whatever the server's. */
const JUDGE = '1.34.3';
const version = process.env.KUBE_TROUPE_K8S_VERSION || JUDGE;
const cache = join(homedir(), '.cache', 'kube-troupe');
const prefixOf = (release: string): string => join(cache, `k8s-${release}`);

/** The other programs that tests run: each one's package on conda-forge, and its version. */
const TOOLS = {
  helm: ['kubernetes-helm', '4.2.0'],
  coredns: ['coredns', '1.8.4'],
  traefik: ['traefik', '3.7.1'],
} as const;
type Tool = keyof typeof TOOLS;
const toolPrefix = (tool: Tool): string => join(cache, `${tool}-${TOOLS[tool][1]}`);

/** The server is of Kubernetes 1.`minor` or later. */
export const serverIsAtLeast = (minor: number): boolean => Number(version.split('.')[1]) >= minor;
/** The server is of the release that the embedded cluster imitates. */
export const IS_JUDGE_RELEASE = version.split('.')[1] === JUDGE.split('.')[1];
/** The server stores every value of `trafficDistribution`, and hints for Nodes. */
export const HAS_DISTRIBUTIONS = serverIsAtLeast(34);
/** The server has ValidatingAdmissionPolicy. */
export const HAS_POLICIES = serverIsAtLeast(30);

export const HOW_TO_GET_BINARIES =
  `set KUBEBUILDER_ASSETS to a folder with ${NAMES.join(', ')}, ` +
  'or put micromamba or conda on PATH to have them installed from conda-forge';

/** Each program comes from KUBEBUILDER_ASSETS, else from the cache: envtest's bundle has no controller manager. */
export function findBinaries(): Binaries | undefined {
  const found = NAMES.map((name) => [name, findProgram(name)]);
  return found.every(([, path]) => path) ? Object.fromEntries(found) : undefined;
}

export function findProgram(name: string): string | undefined {
  const cached = join(prefixOf(name === 'kube-controller-manager' ? JUDGE : version), 'bin');
  return [process.env.KUBEBUILDER_ASSETS, cached]
    .flatMap((folder) => (folder ? join(folder, name) : []))
    .find(existsSync);
}

/** Like `findBinaries`, but first fills the cache from conda-forge if that is needed and possible. */
export function provideBinaries(): Binaries | undefined {
  for (const release of new Set([JUDGE, version])) {
    const installed = () => findBinaries() ?? (existsSync(join(prefixOf(release), 'bin', 'etcd')) || undefined);
    provide(installed, prefixOf(release), [`kubernetes-server=${release}`, `kubernetes-client=${release}`, 'etcd']);
  }
  return findBinaries();
}

/** The program in the cache, else its bare name, for PATH to resolve. */
export function commandOf(tool: Tool): string {
  const cached = join(toolPrefix(tool), 'bin', tool);
  return existsSync(cached) ? cached : tool;
}

export const isInstalled = (command: string, env = process.env): boolean =>
  spawnSync('sh', ['-c', 'command -v "$0"', command], { env }).status === 0;

/** Installs the tool from conda-forge if that is needed and possible, and tells whether it is there. */
export function provideTool(tool: Tool): boolean {
  return provide(() => isInstalled(commandOf(tool)), toolPrefix(tool), [TOOLS[tool].join('=')]);
}

/** The folder that holds this release of Node, from conda-forge: `bin/node`, `bin/npm` and their libraries. */
export function provideNode(release: string): string {
  const prefix = join(cache, `node-${release}`);
  if (provide(() => existsSync(join(prefix, 'bin', 'node')), prefix, [`nodejs=${release}`])) return prefix;
  throw new Error(`Node ${release} could not be installed from conda-forge, which takes micromamba or conda on PATH.`);
}

function provide<T>(find: () => T, folder: string, packages: string[]): T {
  for (const installer of ['micromamba', 'conda']) {
    if (find()) break;
    if (spawnSync(installer, ['--version']).status !== 0) continue;
    console.error(`Installing ${packages.join(', ')} from conda-forge into ${folder}`);
    const args = ['create', '--yes', '--quiet', '--prefix', folder, '--override-channels', '--channel', 'conda-forge'];
    spawnSync(installer, [...args, ...packages], { stdio: ['ignore', 2, 2] });
  }
  return find();
}
