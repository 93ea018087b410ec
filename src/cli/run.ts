import type { Command } from 'commander';
import { DEFAULT_GRACE_MS } from '../observe/drift/watchdog.ts';
import { connect } from '../kube/connection/connect.ts';
import { resolveElection } from '../kube/election/election-options.ts';
import { ObservedRuntime } from '../observe/observed-runtime.ts';
import { DEFAULT_RATE } from '../runtime/root/runtime.ts';
import { addTypeFlags, chooseTypes } from './choose-types.ts';
import { clusterFlags, namespacesFlag } from './flags/cluster-flags.ts';
import { electionFlags } from './flags/election-flags.ts';
import { addFlags, flag, readFlags } from './flags/flag.ts';
import { modeFlags } from './flags/mode-flags.ts';
import { decimal, duration, integer } from './flags/value-types.ts';
import { serve, serveFlags } from './serve.ts';
import { optimiseSooner, tuneV8 } from './tune-v8.ts';

const flags = {
  ...modeFlags,
  namespaces: namespacesFlag,
  ...clusterFlags,
  qps: flag('--kube-api-qps', decimal, 'writes and live reads a second; 0 for no limit', `${DEFAULT_RATE.qps}`),
  burst: flag('--kube-api-burst', integer(1), 'how many may go at once after a lull', `${DEFAULT_RATE.burst}`),
  driftGraceMs: flag(
    '--drift-grace',
    duration,
    "how long a stock controller's objects may be wrong before that is drift",
    `${DEFAULT_GRACE_MS / 1000}s`,
  ),
  ...serveFlags,
};

export function define(command: Command): void {
  addFlags(command, flags);
  command.optionsGroup('Leader election:');
  addFlags(command, electionFlags);
  addTypeFlags(command);
  command.action(async () => {
    tuneV8();
    const { mode, namespaces, kubeconfig, context, qps, burst, driftGraceMs, ...options } = readFlags(command, flags);
    const types = await chooseTypes(command);
    const { transport, server, podNamespace } = await connect({ kubeconfig, context });
    try {
      const election = options.leaderElect
        ? resolveElection(readFlags(command, electionFlags), podNamespace)
        : undefined;
      const runtime = new ObservedRuntime({
        transport,
        types,
        mode,
        election,
        namespaces,
        rate: { qps, burst },
        driftGraceMs,
      });
      runtime.bus.once('spawn', optimiseSooner);
      await serve(runtime, { ...options, cluster: server });
    } finally {
      transport.close();
    }
  });
}
