// Objects that fit together by their name: `svc('web')` sends port 80 to port 8080 of `deployment('web')` or `running('web')`.
import { podStatus } from '../cluster/harness/fixtures.ts';

const podSpec = ({ container = {}, podSpec = {} }: any) => ({
  containers: [
    { name: 'main', image: 'example.test/app:1', ports: [{ name: 'http', containerPort: 8080 }], ...container },
  ],
  ...podSpec,
});

export const svc = (name: string, spec: object = {}, metadata: object = {}) => ({
  apiVersion: 'v1',
  kind: 'Service',
  metadata: { name, ...metadata },
  spec: { selector: { app: name }, ports: [{ name: 'http', port: 80, targetPort: 8080 }], ...spec },
});

export function deployment(name: string, options: any = {}) {
  const {
    kind = 'Deployment',
    apiVersion = 'apps/v1',
    labels = { app: name },
    annotations,
    spec,
    metadata,
    status,
  } = options;
  const template = { metadata: { labels, annotations }, spec: podSpec(options) };
  return {
    apiVersion,
    kind,
    metadata: { name, ...metadata },
    spec: { selector: { matchLabels: labels }, template, ...spec },
    status,
  };
}

let hosts = 0;

/** `owner` is `Kind/name`. */
export function running(app: string, options: any = {}) {
  const { name = `${app}-1`, labels = { app }, node = 'n1', ready = true, ips = [`10.1.0.${++hosts % 250}`] } = options;
  const [kind, owner] = options.owner?.split('/') ?? [];
  const ownerReferences = kind && [{ apiVersion: 'apps/v1', kind, name: owner, uid: owner, controller: true }];
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name, labels, ownerReferences, ...options.metadata },
    spec: { nodeName: node, ...podSpec(options) },
    status: podStatus({ ips, ready, phase: options.phase }),
  };
}

export const ingress = (service: string, port: object = { number: 80 }) => ({
  apiVersion: 'networking.k8s.io/v1',
  kind: 'Ingress',
  metadata: { name: 'front' },
  spec: {
    rules: [{ http: { paths: [{ path: '/', pathType: 'Prefix', backend: { service: { name: service, port } } }] } }],
  },
});

export const route = (backend: object, kind = 'HTTPRoute', version = 'v1') => ({
  apiVersion: `gateway.networking.k8s.io/${version}`,
  kind,
  metadata: { name: 'front' },
  spec: { rules: [{ backendRefs: [backend] }] },
});

export const policy = (app: string, ports?: object[], spec: object = {}, name = 'only') => ({
  apiVersion: 'networking.k8s.io/v1',
  kind: 'NetworkPolicy',
  metadata: { name },
  spec: { podSelector: { matchLabels: { app } }, ingress: ports && [{ ports }], ...spec },
});

export const slice = (service: string | undefined, more: object = {}) => ({
  apiVersion: 'discovery.k8s.io/v1',
  kind: 'EndpointSlice',
  metadata: { name: 'db-1', labels: { 'kubernetes.io/service-name': service } },
  addressType: 'IPv4',
  ports: [{ name: 'http', port: 8080 }],
  endpoints: [{ addresses: ['198.51.100.1'] }],
  ...more,
});

export const endpoints = (name: string, ip = '198.51.100.1', port: object = {}) => ({
  apiVersion: 'v1',
  kind: 'Endpoints',
  metadata: { name },
  subsets: [{ addresses: [{ ip }], ports: [{ name: 'http', port: 8080, ...port }] }],
});
