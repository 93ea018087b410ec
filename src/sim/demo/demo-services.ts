import type { Manifest, Resource } from '../../kube/kind.ts';
import type { ServiceOptions } from '../builders.ts';

export const DEMO_NAMESPACE = 'shop';
export const DEMO_ZONES = ['zone-a', 'zone-b', 'zone-c'] as const;

export interface DemoService {
  readonly name: string;
  readonly about: string;
  readonly replicas: number;
  readonly options: ServiceOptions;
}

export const DEMO_SERVICES: readonly [DemoService, ...DemoService[]] = [
  { name: 'storefront', about: 'large enough for several slices', replicas: 230, options: {} },
  { name: 'checkout', about: 'dual stack', replicas: 6, options: { ipFamilies: ['IPv4', 'IPv6'] } },
  { name: 'queue', about: 'headless', replicas: 3, options: { headless: true } },
  {
    name: 'search',
    about: 'with zone hints',
    replicas: 12,
    options: { annotations: { 'service.kubernetes.io/topology-mode': 'Auto' } },
  },
  { name: 'warehouse', about: 'selectorless, with hand-made Endpoints', replicas: 3, options: { selector: null } },
  {
    name: 'inventory',
    about: "falls back to the warehouse's machines",
    replicas: 2,
    options: { annotations: { 'kube-troupe.dev/fallback': 'warehouse' } },
  },
];

/** Services without Pods of their own: they choose among the others'. */
export const DEMO_FRONTS: readonly Omit<DemoService, 'replicas'>[] = [
  {
    name: 'backends',
    about: 'selects by annotation',
    options: { selector: null, annotations: { 'kube-troupe.dev/selector': 'app in (checkout, search)' } },
  },
  {
    name: 'queue-leader',
    about: 'routes to the Pod that holds a Lease',
    options: { selector: null, annotations: { 'example.com/lease': 'queue' } },
  },
];

export const INGRESSES: Resource = {
  apiVersion: 'networking.k8s.io/v1',
  kind: 'Ingress',
  plural: 'ingresses',
  namespaced: true,
};

const paths = Object.entries({ '/': 'storefront', '/checkout': 'checkout', '/search': 'search' }).map(
  ([path, name]) => ({
    path,
    pathType: 'Prefix',
    backend: { service: { name, port: { number: 80 } } },
  }),
);

export const DEMO_INGRESS: Manifest & { readonly spec: object } = {
  apiVersion: INGRESSES.apiVersion,
  kind: INGRESSES.kind,
  metadata: { namespace: DEMO_NAMESPACE, name: 'shop' },
  spec: { rules: [{ host: 'shop.example.com', http: { paths } }] },
};
