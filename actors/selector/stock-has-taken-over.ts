import {
  type ActorScope,
  type EndpointSlice,
  endpointsOfPod,
  type Lookup,
  matchesSelector,
  type Node,
  type Pod,
  podKind,
  type Service,
} from 'kube-troupe';

/** Whether the stock controller has slices for the Service, and in them every Pod of ours that it is going to call ready. */
export function stockHasTakenOver(
  { subject: service, lookUp }: Pick<ActorScope<Service>, 'subject' | 'lookUp'>,
  nodes: Lookup<Node>,
  { slices, stockSlices }: Record<'slices' | 'stockSlices', readonly EndpointSlice[]>,
): boolean {
  const { metadata, spec } = service;
  const theirs = stockSlices.filter(
    (slice) =>
      !slice.metadata.deletionTimestamp && slice.metadata.ownerReferences?.some(({ uid }) => uid === metadata.uid),
  );
  const served = new Set(
    theirs.flatMap(({ endpoints }) =>
      endpoints.flatMap(({ conditions, addresses }) => (conditions.ready ? addresses : [])),
    ),
  );
  const isAwaited = (pod: Pod | undefined): boolean =>
    pod !== undefined &&
    nodes.get(pod.nodeName) !== undefined &&
    matchesSelector({ matchLabels: spec.selector }, pod.metadata.labels) &&
    endpointsOfPod(service, pod).some(({ ready, address }) => ready && !served.has(address));
  const ours = slices.flatMap(({ endpoints }) => endpoints);
  return theirs.length > 0 && !ours.some(({ targetRef }) => isAwaited(lookUp(podKind, targetRef?.name ?? '')));
}
