import { children, defineActor, defineKind, podKind, serviceKind } from 'kube-troupe';

const configMapKind = defineKind<{ data?: Record<string, string> }>({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  plural: 'configmaps',
});

/** Keeps the ConfigMap NAME-peers listing the ready Pods of each annotated Service. */
export default defineActor({
  name: 'peers',
  subject: serviceKind,
  filter: ({ metadata }) => metadata.annotations?.['example.com/peers'] === 'true',
  inputs: ({ selected }) => ({ pods: selected(podKind, ({ spec }) => spec.selector) }),
  owns: { configMaps: children(configMapKind) },
  desired({ name, inputs }) {
    const ready = inputs.pods.all().filter((pod) => pod.ready && !pod.terminating);
    const peers = ready.flatMap((pod) => pod.ips).sort();
    return { configMaps: [{ metadata: { name: `${name}-peers` }, data: { peers: peers.join('\n') } }] };
  },
});
