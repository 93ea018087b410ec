import { DNS_LABEL } from './field-errors.ts';
import type { KindRules } from './kind-rules.ts';
import { objectWith } from './shape.ts';

export const namespaceRules: KindRules = {
  apiVersion: 'v1',
  kind: 'Namespace',
  plural: 'namespaces',
  namespaced: false,
  nameFormat: DNS_LABEL,
  statusSubresource: true,
  selectableFields: ['status.phase'],
  shape: objectWith({}),
  prepare: ({ metadata, ...namespace }, old) => ({
    ...namespace,
    metadata: { ...metadata, labels: { ...metadata.labels, 'kubernetes.io/metadata.name': metadata.name ?? '' } },
    spec: { finalizers: ['kubernetes'] },
    status: old?.status ?? { phase: 'Active' },
  }),
};
