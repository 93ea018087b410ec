import type { View } from '../../kube/kind.ts';
import * as json from '../../kube/wire/json-fields.ts';
import { type CheckKind, checkKind } from './check-kind.ts';

/** An Ingress or a Gateway API route, by the Services to which it sends traffic. */
export interface Route extends View {
  readonly backends: readonly RouteBackend[];
}

export interface RouteBackend {
  /** Empty for the route's own. */
  readonly namespace: string;
  readonly name: string;
  readonly port: number | string | undefined;
  readonly protocol: string;
}

const ingressKind = checkKind(['networking.k8s.io/v1', 'networking.k8s.io/v1beta1'], 'Ingress', 'ingresses', (spec) => {
  const ofRules = json.objects(spec.rules, 'spec.rules', ({ http }) =>
    json.objects(json.fields(http, 'spec.rules[].http').paths, 'spec.rules[].http.paths', ({ backend }) => backend),
  );
  const backends = [spec.defaultBackend ?? spec.backend, ...ofRules.flat()].flatMap((backend): RouteBackend[] => {
    const { service: given, serviceName, servicePort } = json.fields(backend, 'a backend');
    const v1beta1 = { name: serviceName, port: { [typeof servicePort === 'string' ? 'name' : 'number']: servicePort } };
    const service = json.fields(given ?? v1beta1, "a backend's service");
    const { name, number } = json.fields(service.port, "a backend's service.port");
    const port = json.text(name, "a backend port's name") || json.integer(number, "a backend port's number");
    // AWS's controller takes this for an action in an annotation, and looks for no Service.
    if (!service.name || port === 'use-annotation') return [];
    return [{ namespace: '', name: json.text(service.name, "a backend's name"), port, protocol: 'TCP' }];
  });
  return { backends };
});

function gatewayKind(kind: string, older: string): CheckKind<Route> {
  const group = 'gateway.networking.k8s.io';
  return checkKind([`${group}/v1`, `${group}/${older}`], kind, `${kind.toLowerCase()}s`, (spec) => ({
    backends: json
      .objects(spec.rules, 'spec.rules', (rule) => json.objects(rule.backendRefs, 'backendRefs', (each) => each))
      .flat()
      .filter((each) => !each.group && (each.kind ?? 'Service') === 'Service' && each.weight !== 0)
      .map((each) => ({
        namespace: json.text(each.namespace, "a backendRef's namespace"),
        name: json.text(each.name, "a backendRef's name"),
        port: json.integer(each.port, "a backendRef's port"),
        protocol: kind === 'UDPRoute' ? 'UDP' : 'TCP',
      })),
  }));
}

export const routeKinds: readonly CheckKind<Route>[] = [
  ingressKind,
  gatewayKind('HTTPRoute', 'v1beta1'),
  ...['GRPCRoute', 'TLSRoute', 'TCPRoute', 'UDPRoute'].map((kind) => gatewayKind(kind, 'v1alpha2')),
];
