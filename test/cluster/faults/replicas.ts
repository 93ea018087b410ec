import { type ControlPlane, eventually, type Troupe } from '../control-plane.ts';

/** So that a failover takes seconds. A loaded machine may then lose the Lease unasked, which every test must bear. */
export const SHORT_LEASE = [
  '--leader-elect-lease-duration=3s',
  '--leader-elect-renew-deadline=2s',
  '--leader-elect-retry-period=400ms',
];

/** Starts `troupe run --mode=replace` on one namespace, which also holds its Lease, and waits until it is ready. */
export async function startReplica(plane: ControlPlane, namespace: string, ...args: string[]): Promise<Troupe> {
  const scope = [`--namespace=${namespace}`, `--leader-elect-resource-namespace=${namespace}`];
  const troupe = await plane.startTroupe(['run', '--mode=replace', '--max-endpoints-per-slice=3', ...scope, ...args]);
  return troupe.ready();
}

export async function leads(troupe: Troupe): Promise<boolean> {
  return (await troupe.metrics()).sum('leader_election_master_status') === 1;
}

/** Waits until one of those that still run leads. */
export function leaderOf(replicas: Troupe[]): Promise<Troupe> {
  return eventually(async () => {
    for (const troupe of replicas) if (troupe.running && (await leads(troupe))) return troupe;
    throw new Error('none of the replicas leads');
  });
}
