import type { Environment } from '../explain/check/check-environments.ts';
import type { Inventory } from '../explain/inventory.ts';
import { progressLine } from '../explain/files/progress-line.ts';
import type { ReadOptions } from '../explain/read-files.ts';
import { ApiClient } from '../kube/api-client.ts';
import type { Kind } from '../kube/kind.ts';
import { systemClock } from '../base/clock.ts';
import { clusterFlags } from './flags/cluster-flags.ts';
import { type FlagValues, flag, listFlag } from './flags/flag.ts';
import { oneOf, text } from './flags/value-types.ts';
import { tuneV8 } from './tune-v8.ts';

/** The flags of the commands that read once and print an answer. */
export const inputFlags = {
  files: listFlag(
    '-f, --filename',
    text('path'),
    'read this file, folder or - (stdin) in place of a cluster; repeatable',
  ),
  output: flag('-o, --output', oneOf(['text', 'json', 'yaml']), 'the form of the answer', 'text'),
  ...clusterFlags,
};

export async function fromFiles(
  paths: readonly string[],
  kinds: readonly Kind[],
  options: ReadOptions,
): Promise<Inventory> {
  const { readFiles } = await import('../explain/read-files.ts');
  return withProgress((onProgress) => readFiles(paths, kinds, { ...options, onProgress }));
}

export async function environmentsFromFiles(
  paths: readonly string[],
  kinds: readonly Kind[],
  options: ReadOptions,
): Promise<Iterable<Environment>> {
  const { readEnvironments } = await import('../explain/read-files.ts');
  return withProgress((onProgress) => readEnvironments(paths, kinds, { ...options, onProgress }));
}

/** Shows progress where standard error is a terminal. */
function withProgress<T>(read: (onProgress: ReadOptions['onProgress']) => T): T {
  const progress = progressLine(process.stderr);
  try {
    return read(progress.show);
  } finally {
    progress.clear();
  }
}

/** `read` also gets the kubeconfig's namespace, which may be empty. */
export async function fromCluster<T>(
  { kubeconfig, context }: FlagValues<typeof clusterFlags>,
  read: (client: ApiClient, namespace: string) => Promise<T>,
): Promise<T> {
  const { connect } = await import('../kube/connection/connect.ts');
  // Lists leave much garbage, which would otherwise set the peak of memory.
  tuneV8();
  const { transport, namespace } = await connect({ kubeconfig, context });
  try {
    return await read(new ApiClient(transport, systemClock), namespace);
  } finally {
    transport.close();
  }
}
