import { defineActor, defineKind, fields, type Labels, type ViewOf } from 'kube-troupe';

type Named = { name?: string };
type PodSpec = {
  volumes?: {
    configMap?: Named;
    secret?: { secretName?: string };
    projected?: { sources?: { configMap?: Named; secret?: Named }[] };
  }[];
  initContainers?: PodSpec['containers'];
  containers?: {
    envFrom?: { configMapRef?: Named; secretRef?: Named }[];
    env?: { valueFrom?: { configMapKeyRef?: Named; secretKeyRef?: Named } }[];
  }[];
};
type Data = { data?: Labels; binaryData?: Labels };

const deploymentKind = defineKind<{ spec: { template: { metadata?: { annotations?: Labels }; spec: PodSpec } } }>({
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  plural: 'deployments',
});
const configMapKind = defineKind<Data>({ apiVersion: 'v1', kind: 'ConfigMap', plural: 'configmaps' });
const secretKind = defineKind<Data>({ apiVersion: 'v1', kind: 'Secret', plural: 'secrets' });

function usedBy(deployment: ViewOf<typeof deploymentKind>, kind: 'configMap' | 'secret') {
  const { volumes = [], initContainers = [], containers = [] } = deployment.spec.template.spec;
  const names = [
    ...volumes.map(({ configMap, secret }) => (kind === 'secret' ? secret?.secretName : configMap?.name)),
    ...volumes.flatMap(({ projected }) => projected?.sources ?? []).map((source) => source[kind]?.name),
    ...[...initContainers, ...containers].flatMap(({ envFrom = [], env = [] }) => [
      ...envFrom.map((source) => source[`${kind}Ref`]?.name),
      ...env.map(({ valueFrom }) => valueFrom?.[`${kind}KeyRef`]?.name),
    ]),
  ];
  return { prefixes: [], names: names.filter((name) => name !== undefined) };
}

/**
 * Rolls a Deployment with the annotation `example.com/reload: "true"` when a ConfigMap or Secret that it uses changes.
 * Adding or removing that annotation rolls it too.
 */
export default defineActor({
  name: 'reloader',
  subject: deploymentKind,
  filter: ({ metadata }) => metadata.annotations?.['example.com/reload'] === 'true',
  inputs: ({ prefixed }) => ({
    configMaps: prefixed(configMapKind, (deployment) => usedBy(deployment, 'configMap')),
    secrets: prefixed(secretKind, (deployment) => usedBy(deployment, 'secret')),
  }),
  owns: { deployments: fields(deploymentKind) },
  async desired({ name, inputs }) {
    // With the UIDs in it, the digest cannot be used to test guesses at a Secret.
    const contents = [...inputs.configMaps.all(), ...inputs.secrets.all()]
      .map(({ metadata, data, binaryData }) => JSON.stringify([metadata.uid, data, binaryData]))
      .sort();
    const digest = await crypto.subtle.digest('SHA-256', Buffer.from(contents.join()));
    const annotations = { 'example.com/config': Buffer.from(digest).toString('hex') };
    return { deployments: [{ metadata: { name }, spec: { template: { metadata: { annotations } } } }] };
  },
});
