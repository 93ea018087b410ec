// Which Lease a set of types holds by default. Unrelated operators must not share one, as all but one would idle.
import { systemClock } from './base/clock.ts';
import { ApiClient } from './kube/api-client.ts';
import { ELECTION_DEFAULTS } from './kube/election/election-options.ts';
import { leaseKind } from './kube/election/lease.ts';
import type { Transport } from './kube/transport.ts';
import type { ActorType } from './runtime/actor-type.ts';
import type { Runtime } from './runtime/root/runtime.ts';

/** Every process that runs a built-in type holds this one, so that no two write the same endpoints. */
export const COMMON_LEASE: string = ELECTION_DEFAULTS.name;
export const BUILT_IN_GROUP_NAMES: readonly string[] = [
  'endpointslice',
  'mirroring',
  'endpoints',
  'selector',
  'fallback',
  'catalog',
];

const runsAlone = (types: readonly ActorType[]): boolean =>
  !types.some(({ group }) => BUILT_IN_GROUP_NAMES.includes(group));

/** Users' types alone get a Lease that is named after the first, so that adding another does not change it. */
export function defaultLeaseName(types: readonly ActorType[]): string {
  return types[0] && runsAlone(types) ? `${COMMON_LEASE}-${types[0].name}` : COMMON_LEASE;
}

/** Whether the Lease is one that the types got by default, in place of the common one. */
export function readsCommonLease(types: readonly ActorType[], leaseName: string): boolean {
  return runsAlone(types) && leaseName.startsWith(`${COMMON_LEASE}-`);
}

/** The holder of the common Lease may run the same types, and no election excludes it. So a new leader names it. */
export function warnOfCommonLeader(runtime: Runtime, transport: Transport): void {
  const { election, bus, pools } = runtime;
  const types = [...pools.values()].map(({ type }) => type);
  if (!election || !readsCommonLease(types, election.name)) return;
  const client = new ApiClient(transport, systemClock);
  const look = async (): Promise<void> => {
    const {
      holderIdentity,
      renewTime = '',
      leaseDurationSeconds = 0,
    } = (await client.get(leaseKind, election.namespace, COMMON_LEASE))?.spec ?? {};
    // Twice the duration, as the clocks may differ.
    if (!holderIdentity || Date.parse(renewTime) + 2000 * leaseDurationSeconds < Date.now()) return;
    throw new Error(
      `${holderIdentity} holds the Lease ${election.namespace}/${COMMON_LEASE}; if it runs ${types.map(({ name }) => name).join(' or ')} too, stop it, or give both one Lease`,
    );
  };
  bus.on('role', ({ role }) => {
    if (role === 'leader')
      look().catch((error: Error) => bus.emit('warning', { message: 'another troupe may lead as well', error }));
  });
}
