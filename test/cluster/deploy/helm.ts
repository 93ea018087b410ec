import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { type Json, Program } from '../control-plane.ts';
import { commandOf, findBinaries, isInstalled, serverIsAtLeast } from '../harness/binaries.ts';

export const CHART = fileURLToPath(new URL('../../../deploy/helm/kube-troupe', import.meta.url));
const HELM = commandOf('helm');

/** `describe`, or `describe.skip` where there is no helm, or no control plane of a release that the chart takes. */
export const describeChart = isInstalled(HELM) && findBinaries() && serverIsAtLeast(30) ? describe : describe.skip;

/** Runs helm with these values and an image, and never with the user's own cluster. Gives its stdout. */
export async function helm(args: string[], values: object = {}, kubeconfig = join(tmpdir(), 'no-kubeconfig')) {
  const input = JSON.stringify({ image: { repository: 'example.test/kube-troupe' }, ...values });
  const program = new Program(HELM, [...args, '--values=-'], { input, env: { KUBECONFIG: kubeconfig } });
  if ((await program.exited) !== 0) throw new Error(`helm ${args[0]} failed: ${program.stderr}${program.stdout}`);
  return program.stdout;
}

export function objectsIn(yaml: string): Json[] {
  return parseAllDocuments(yaml).flatMap((document) => document.toJS() ?? []);
}

/** The release `kube-troupe` in the namespace `ops`. */
export async function render(values: object = {}): Promise<Json[]> {
  return objectsIn(await helm(['template', 'kube-troupe', CHART, '--namespace=ops', '--kube-version=1.34.0'], values));
}
