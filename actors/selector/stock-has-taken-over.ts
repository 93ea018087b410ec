import { type EndpointSlice, endpointsOfPod, type Lookup, type Node, type Pod, type Service } from 'kube-troupe';

/** Whether the stock controller has slices for the Service, and in them every Pod of ours that it is going to call ready. */
export function stockHasTakenOver(
  service: Service,
  { slices, stock }: Record<'slices' | 'stock', readonly EndpointSlice[]>,
  { listed, nodes }: { readonly listed: Lookup<Pod>; readonly nodes: Lookup<Node> },
): boolean {
  const { metadata, spec } = service;
  const theirs = stock.filter(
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
    Object.entries(spec.selector ?? {}).every(([key, value]) => pod.metadata.labels[key] === value) &&
    endpointsOfPod(service, pod).some(({ ready, address }) => ready && !served.has(address));
  const ours = slices.flatMap(({ endpoints }) => endpoints);
  return theirs.length > 0 && !ours.some(({ targetRef }) => isAwaited(listed.get(targetRef?.name ?? '')));
}
