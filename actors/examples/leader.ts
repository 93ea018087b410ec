import {
  defineActor,
  defineKind,
  endpointSlices,
  endpointsOfPod,
  type Pod,
  podKind,
  type Service,
  serviceKind,
  type View,
} from 'kube-troupe';
import { assign, setup } from 'xstate';

/** On a selectorless Service: the name of a Lease, whose holder is the Pod to route to. */
const LEASE_ANNOTATION = 'example.com/lease';
/** How long a former holder keeps the traffic while no one else has the Lease. */
const GRACE_MS = 5000;

interface Lease extends View {
  spec?: { holderIdentity?: string; renewTime?: string; leaseDurationSeconds?: number };
}

const leaseKind = defineKind<Lease>({ apiVersion: 'coordination.k8s.io/v1', kind: 'Lease', plural: 'leases' });

function leaseNameOf({ metadata, spec }: Service): string | undefined {
  return spec.selector ? undefined : metadata.annotations?.[LEASE_ANNOTATION];
}

function msLeft(lease: Lease | undefined, now: number): number {
  const { renewTime = '', leaseDurationSeconds = 0 } = lease?.spec ?? {};
  return Date.parse(renewTime) + leaseDurationSeconds * 1000 - now || 0;
}

/** client-go's identities are often the Pod's name, an underscore and a random part. */
function holderOf(
  lease: Lease | undefined,
  pods: { get(name: string): Pod | undefined },
  now: number,
): string | undefined {
  const name = lease?.spec?.holderIdentity?.split('_')[0];
  return name && msLeft(lease, now) > 0 && pods.get(name) ? name : undefined;
}

/** Routes a Service to the one Pod that holds a Lease. */
export default defineActor({
  name: 'leader',
  subject: serviceKind,
  filter: (service) => leaseNameOf(service) !== undefined,
  inputs: ({ named, selected }) => ({ lease: named(leaseKind, leaseNameOf), pods: selected(podKind, () => ({})) }),
  owns: { slices: endpointSlices({ managedBy: 'leader.example.com' }) },
  machine: (types) =>
    setup({
      types: types<{ leader?: string }>(),
      guards: {
        held: ({ context: { scope } }) => holderOf(scope.inputs.lease, scope.inputs.pods, scope.now) !== undefined,
        published: ({ context: { scope } }) => scope.owned.slices.length > 0,
      },
      delays: { expiry: ({ context: { scope } }) => msLeft(scope.inputs.lease, scope.now), grace: GRACE_MS },
      actions: {
        follow: assign({
          leader: ({ context: { scope } }) => holderOf(scope.inputs.lease, scope.inputs.pods, scope.now),
        }),
        route: ({ context: { scope, leader } }) => {
          const pod = leader && scope.inputs.pods.get(leader);
          // After a restart the leader is unknown, and the slices stay as they are.
          if (leader) scope.publish({ slices: pod ? endpointsOfPod(scope.subject, pod) : [] });
        },
        withdraw: ({ context: { scope } }) => scope.publish({ slices: [] }),
      },
    }).createMachine({
      id: 'leader',
      context: ({ input }) => ({ scope: input }),
      initial: 'starting',
      states: {
        starting: {
          always: [{ guard: 'held', target: 'routing' }, { guard: 'published', target: 'grace' }, { target: 'vacant' }],
        },
        routing: {
          description: 'The holder of the Lease gets the traffic.',
          entry: ['follow', 'route'],
          on: { changed: [{ guard: 'held', target: 'routing', reenter: true }, { target: 'grace' }] },
          after: { expiry: [{ guard: 'held', target: 'routing', reenter: true }, { target: 'grace' }] },
        },
        grace: {
          description: 'No one holds the Lease. The former holder keeps the traffic, in case it only renewed late.',
          entry: 'route',
          on: { changed: [{ guard: 'held', target: 'routing' }, { actions: 'route' }] },
          after: { grace: 'vacant' },
        },
        vacant: {
          description: 'No one gets the traffic.',
          entry: 'withdraw',
          on: { changed: { guard: 'held', target: 'routing' } },
        },
      },
    }),
});
