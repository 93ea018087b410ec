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
];
