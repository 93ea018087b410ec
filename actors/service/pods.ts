import {
  type ActorScope,
  type DesiredEndpoint,
  type DesiredScope,
  endpointsOfPod,
  type EndpointSlice,
  type InputKit,
  type Keyed,
  type Labels,
  type Lookup,
  type Node,
  nodeKind,
  type Pod,
  podKind,
  type Refusal,
  type Selection,
  type Service,
  zoneCapacity,
  zoneOf,
} from 'kube-troupe';
import { type Backend, tellTraffic } from './traffic.ts';

/** Everything that the slices of a Service's Pods depend on. */
// oxlint-disable-next-line typescript/explicit-module-boundary-types -- the inferred type is the declaration
export function podInputs(kit: InputKit<Service>, selectorOf: (service: Service) => Labels | string | undefined) {
  const pods = kit.selected(podKind, selectorOf);
  const nodes = kit.referenced(nodeKind, { from: pods, name: (pod) => pod.nodeName, reads: zoneOf });
  return { pods, nodes, capacity: zoneCapacity };
}

export interface FollowedPods {
  readonly endpoints: Keyed<readonly DesiredEndpoint[]>;
  readonly changedAt: (name: string) => number | undefined;
  /** Among the Pods that changed. */
  readonly refusals: readonly Refusal[];
}

/** They outlast a call of `desired`, which `each` may cut short. */
const unreported = new WeakMap<Selection<Pod>, Refusal[]>();

/** The selected Pods as endpoints, for slices and Endpoints objects alike. Only those that changed are looked at. */
export function followPods(
  { subject, each }: Pick<ActorScope<Service>, 'subject' | 'each'>,
  { pods, nodes }: { readonly pods: Selection<Pod>; readonly nodes?: Lookup<Node> },
): FollowedPods {
  const refusals = unreported.get(pods) ?? [];
  const work = (pod: Pod): DesiredEndpoint[] | undefined => {
    const endpoints = endpointsOfPod(subject, pod, nodes && (nodes.get(pod.nodeName) ?? null), refusals);
    if (refusals.length > 0) unreported.set(pods, refusals);
    return endpoints.length === 0 && (pod.finished || pod.terminating) ? undefined : endpoints;
  };
  const endpoints = each(pods, work, []);
  return { endpoints, changedAt: (name) => pods.get(name)?.readyChangedAt, refusals: refusals.splice(0) };
}

/** Tells the `traffic` region how frozen slices will stand once they have followed their Pods. */
export function tellFrozenTraffic(
  scope: Pick<DesiredScope<Service>, 'subject' | 'lookUp' | 'send'>,
  slices: readonly EndpointSlice[],
): void {
  const listed = slices.flatMap(({ endpoints }) => endpoints);
  const backends = listed.flatMap(({ targetRef, conditions }): Backend[] => {
    if (targetRef?.kind !== 'Pod' || !targetRef.uid) return [[conditions]];
    const pod = scope.lookUp(podKind, targetRef.name ?? '');
    return pod?.metadata.uid === targetRef.uid && !pod.finished ? [endpointsOfPod(scope.subject, pod)] : [];
  });
  tellTraffic(scope, backends);
}
