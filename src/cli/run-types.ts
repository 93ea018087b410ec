// What `troupe run` and a built operator have in common.
import type { Command } from 'commander';
import { connect } from '../kube/connection/connect.ts';
import { DEFAULT_GRACE_MS } from '../observe/drift/watchdog.ts';
import { ObservedRuntime } from '../observe/observed-runtime.ts';
import { defaultLeaseName, warnOfCommonLeader } from '../own-lease.ts';
import type { ActorType } from '../runtime/actor-type.ts';
import { isBuiltIn } from '../runtime/actor/user-code.ts';
import { DEFAULT_RATE } from '../runtime/root/runtime.ts';
import { clusterFlags, namespacesFlag } from './flags/cluster-flags.ts';
import { electionFlags, readElection } from './flags/election-flags.ts';
import { addFlags, flag, readFlags } from './flags/flag.ts';
import { modeFlags } from './flags/mode-flags.ts';
import { decimal, duration, integer } from './flags/value-types.ts';
import { serve, serveFlags } from './serve.ts';
import { tuneV8, type Work } from './tune-v8.ts';

/** With up to this many objects in the caches, the stock-compatible types have little to do. */
const LIGHT_OBJECTS = 2000;

const COMMON = {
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

export interface RunSetup {
  /** Default: shadow mode, and an election. */
  readonly modes?: typeof modeFlags;
  readonly types: () => Promise<readonly ActorType[]> | readonly ActorType[];
  /** Default: as follows from the types. */
  readonly leaseName?: string;
}

/** Gives the command the flags of a run, and the action that runs the types until a signal. */
export function defineRun(command: Command, { modes = modeFlags, leaseName, ...setup }: RunSetup): void {
  const flags = { ...modes, ...COMMON };
  addFlags(command, flags);
  command.optionsGroup('Leader election:');
  addFlags(command, electionFlags);
  command.action(async () => {
    let runtime: ObservedRuntime | undefined;
    tuneV8(() => (runtime ? workOf(runtime) : { isLight: true, isListing: true }));
    const { mode, namespaces, kubeconfig, context, qps, burst, driftGraceMs, ...options } = readFlags(command, flags);
    const types = await setup.types();
    const { transport, server, podNamespace } = await connect({ kubeconfig, context });
    try {
      const election = options.leaderElect
        ? readElection(command, leaseName ?? defaultLeaseName(types), podNamespace)
        : undefined;
      const rate = { qps, burst };
      runtime = new ObservedRuntime({ transport, types, mode, election, namespaces, rate, driftGraceMs });
      warnOfCommonLeader(runtime, transport);
      await serve(runtime, { ...options, cluster: server });
    } finally {
      transport.close();
    }
  });
}

/** What a user's type costs is not known, and the catalog's probes are steady work however few they are. */
function workOf({ caches, pools }: ObservedRuntime): Work {
  const busy = [...pools.values()].filter(({ actors }) => actors.size > 0);
  return {
    isLight: caches.size <= LIGHT_OBJECTS && busy.every(({ type }) => isBuiltIn(type) && type.replaces),
    isListing: busy.length === 0,
  };
}
