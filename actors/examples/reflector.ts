import { children, defineActor, defineKind, type Labels } from 'kube-troupe';

type Secret = { type?: string; data?: Labels };
const secrets = { apiVersion: 'v1', kind: 'Secret', plural: 'secrets' };

// Only the Secrets on offer and their copies are cached.
const sourceKind = defineKind<Secret>({ ...secrets, labelSelector: { 'example.com/reflect': 'true' } });
const copyKind = defineKind<Secret>(secrets);
const namespaceKind = defineKind({
  apiVersion: 'v1',
  kind: 'Namespace',
  plural: 'namespaces',
  namespaced: false,
  metadataOnly: true,
});

/** Copies each Secret on offer into the Namespaces whose label `example.com/reflect-from` names its namespace. */
export default defineActor({
  name: 'reflector',
  subject: sourceKind,
  inputs: ({ selected }) => ({
    targets: selected(namespaceKind, ({ metadata }) => ({ 'example.com/reflect-from': metadata.namespace })),
  }),
  owns: { copies: children(copyKind, { anyNamespace: true, recreate: (live, copy) => live.type !== copy.type }) },
  desired: ({ namespace, name, subject: { type, data }, inputs }) => ({
    copies: inputs.targets
      .all()
      .filter(({ metadata }) => metadata.name !== namespace && !metadata.deletionTimestamp)
      .map(({ metadata }) => ({ metadata: { namespace: metadata.name, name }, type, data })),
  }),
});
