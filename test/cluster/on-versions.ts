// Runs the real-cluster suite on other releases of Kubernetes and Node, which it installs from conda-forge.
import { spawnSync } from 'node:child_process';
import { delimiter, join } from 'node:path';
import { provideNode } from './harness/binaries.ts';

const [kubernetes = '', node = '', ...rest] = process.argv.slice(2);
if (![kubernetes, node].every((release) => /^\d+\.\d+\.\d+$/.test(release))) {
  console.error("Usage: npm run test:on -- KUBERNETES NODE [vitest's files and flags], as in 1.30.3 20.19.3");
  process.exit(2);
}
const PATH = [join(provideNode(node), 'bin'), process.env.PATH].join(delimiter);
// Under CI=true a release that cannot be installed is a failure, where the suite would else be skipped.
const env = { ...process.env, PATH, KUBE_TROUPE_K8S_VERSION: kubernetes, KUBEBUILDER_ASSETS: '', CI: 'true' };
const args = ['node_modules/vitest/vitest.mjs', 'run', '--project=cluster', ...rest];
process.exitCode = spawnSync('node', args, { env, stdio: 'inherit' }).status ?? 1;
