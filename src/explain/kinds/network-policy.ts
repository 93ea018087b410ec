import type { LabelSelector, Requirement } from '../../base/label-selector.ts';
import type { View } from '../../kube/kind.ts';
import * as json from '../../kube/wire/json-fields.ts';
import { type CheckKind, checkKind } from './check-kind.ts';

export interface NetworkPolicy extends View {
  readonly selector: LabelSelector;
  /** It isolates the selected Pods for ingress. */
  readonly isolates: boolean;
  /** The ports of each ingress rule. A rule without any admits all. */
  readonly rules: readonly (readonly PolicyPort[])[];
}

export interface PolicyPort {
  readonly protocol: string;
  /** Undefined for all. */
  readonly port: number | string | undefined;
  readonly endPort: number | undefined;
}

export const networkPolicyKind: CheckKind<NetworkPolicy> = checkKind(
  ['networking.k8s.io/v1'],
  'NetworkPolicy',
  'networkpolicies',
  (spec) => {
    const { matchLabels, matchExpressions } = json.fields(spec.podSelector, 'spec.podSelector');
    const types = json.texts(spec.policyTypes, 'spec.policyTypes');
    return {
      selector: [
        ...json
          .entries(matchLabels, 'spec.podSelector.matchLabels')
          .map(([key, value]): Requirement => ({ key, operator: 'In', values: [value] })),
        ...json.objects(matchExpressions, 'spec.podSelector.matchExpressions', (each) => ({
          key: json.text(each.key, "an expression's key"),
          operator: operatorOf(each.operator),
          values: json.texts(each.values, "an expression's values"),
        })),
      ],
      isolates: types.length === 0 || types.includes('Ingress'),
      rules: json.objects(spec.ingress, 'spec.ingress', ({ ports }) =>
        json.objects(ports, 'spec.ingress[].ports', ({ protocol, port, endPort }) => ({
          protocol: json.text(protocol, "a port's protocol") || 'TCP',
          port: typeof port === 'string' ? port : json.integer(port, 'a port'),
          endPort: json.integer(endPort, 'an endPort'),
        })),
      ),
    };
  },
);

function operatorOf(given: unknown): Requirement['operator'] {
  const operator = (['In', 'NotIn', 'Exists', 'DoesNotExist'] as const).find((each) => each === given);
  if (!operator) throw json.mistyped("an expression's operator", 'In, NotIn, Exists or DoesNotExist', given);
  return operator;
}
