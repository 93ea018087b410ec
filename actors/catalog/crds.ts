import type { Kind } from 'kube-troupe';
import {
  catalogNodeKind,
  catalogServiceKind,
  GROUP,
  healthStatusKind,
  serviceEndpointsKind,
  VERSION,
  workloadKind,
} from './kinds.ts';

type Column = readonly [name: string, jsonPath: string, type?: string];

const condition = (type: string, field = 'status'): string => `.status.conditions[?(@.type=="${type}")].${field}`;

function crd({ kind, plural, schema }: Kind, shortName: string, columns: readonly Column[]): object {
  const all: Column[] = [...columns, ['Age', '.metadata.creationTimestamp', 'date']];
  const version = {
    name: VERSION,
    served: true,
    storage: true,
    subresources: { status: {} },
    additionalPrinterColumns: all.map(([name, jsonPath, type = 'string']) => ({ name, type, jsonPath })),
    schema: { openAPIV3Schema: schema },
  };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${GROUP}` },
    spec: {
      group: GROUP,
      scope: 'Namespaced',
      names: { kind, plural, singular: kind.toLowerCase(), shortNames: [shortName], categories: ['catalog'] },
      versions: [version],
    },
  };
}

/** The catalog's CustomResourceDefinitions. */
export const CRDS: readonly object[] = [
  crd(catalogServiceKind, 'catsvc', [
    ['Ready', condition('Ready')],
    ['Service', condition('Published', 'reason')],
    ['Addresses', condition('AddressesAccepted', 'reason')],
    ['Ports', condition('PortsMatched', 'reason')],
    ['Holding', condition('HoldingLastGood')],
    ['Tier', '.status.servingTier'],
  ]),
  crd(workloadKind, 'catwl', [
    ['Health', '.status.health'],
    ['Host', '.spec.addresses[0].host'],
    ['Addresses', condition('AddressesAccepted', 'reason')],
    ['Node', '.spec.nodeName'],
  ]),
  crd(catalogNodeKind, 'catnode', [
    ['Health', '.status.health'],
    ['Host', '.spec.addresses[0].host'],
  ]),
  crd(healthStatusKind, 'cathealth', [
    ['Kind', '.spec.targetRef.kind'],
    ['Target', '.spec.targetRef.name'],
    ['Type', '.spec.type'],
    ['Status', '.spec.status'],
    ['Problem', '.status.conditions[?(@.status=="False")].reason'],
  ]),
  crd(serviceEndpointsKind, 'catep', [
    ['Ready', '.spec.ready', 'integer'],
    ['Total', '.spec.total', 'integer'],
    ['Truncated', '.spec.truncated', 'boolean'],
  ]),
];
