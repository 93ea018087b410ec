import { defineActor, endpointSlices, endpointsOfPod, nodeKind, podKind, serviceKind, zoneOf } from 'kube-troupe';

/** The built-in type's slices, written as a user would. The stock controller's name lets one judge check both. */
export default defineActor({
  name: 'own-slices',
  replaces: { eventSource: 'endpoint-slice-controller', workQueue: 'endpoint_slice' },
  subject: serviceKind,
  inputs({ selected, referenced }) {
    const pods = selected(podKind, ({ spec }) => spec.selector);
    return { pods, nodes: referenced(nodeKind, { from: pods, name: (pod) => pod.nodeName, reads: zoneOf }) };
  },
  owns: { slices: endpointSlices({ managedBy: 'endpointslice-controller.k8s.io' }) },
  desired: ({ subject, inputs: { pods, nodes }, each }) => ({
    slices: each(pods, (pod) => endpointsOfPod(subject, pod, nodes.get(pod.nodeName) ?? null)),
  }),
});
