import { describe, expect, it } from 'vitest';
import { checkService } from '../../src/explain/check/check-service.ts';
import { podKind } from '../../src/kube/kinds/pod.ts';
import { serviceKind } from '../../src/kube/kinds/service.ts';
import { Store } from '../../src/kube/store.ts';
import { unreadyPod } from '../endpoints/pods/unready-pods.ts';
import { node } from './manifests.ts';
import { troupeOn } from './troupe.ts';
import { deployment, endpoints, ingress, policy, route, running, slice, svc } from './wiring.ts';

const [web, app] = [svc('web'), deployment('web')];
const to = (targetPort: string | number, more = {}, spec = {}) =>
  svc('web', { ports: [{ name: 'http', port: 80, targetPort, ...more }], ...spec });
const declaring = (...ports: object[]) => deployment('web', { container: { ports } });
const job = (options = {}) =>
  deployment('migrate', {
    kind: 'Job',
    apiVersion: 'batch/v1',
    labels: { app: 'web' },
    container: { ports: [] },
    ...options,
  });
const stateful = (serviceName: string, replicas = 3) =>
  deployment('web', { kind: 'StatefulSet', spec: { serviceName, replicas } });
const rollout = (options = {}) =>
  deployment('web', { kind: 'Rollout', apiVersion: 'argoproj.io/v1alpha1', ...options });
const alias = (externalName: string) => svc('db', { type: 'ExternalName', externalName, selector: null });
const headless = svc('web', { clusterIP: 'None' });
const db = svc('db', { selector: null });
const nodes = [node({ name: 'n1' }), node({ name: 'n2' })];
const local = svc('web', { internalTrafficPolicy: 'Local' });
const meshed = deployment('web', { annotations: { 'linkerd.io/inject': 'enabled' } });
const helmTest = { annotations: { 'helm.sh/hook': 'test' } };
const member = (n: number, ready = false) => running('web', { name: `web-${n}`, ready, podSpec: { subdomain: 'web' } });

/** The input, and its errors and warnings as `severity reason: a part of the message`. */
const FAULTS: Record<string, [object[], ...string[]]> = {
  'every Pod OOMKilled': [
    [svc('oom', { ports: [{ port: 80 }] }), unreadyPod('oom', 'a'), unreadyPod('oom', 'b')],
    'error NoReadyEndpoints: container app was OOMKilled (2 Pods)',
  ],
  'one Pod that cannot pull': [
    [svc('image'), unreadyPod('image'), running('image', { container: { ports: [] } })],
    'warning Degraded: Only 1 of its 2 Pods is ready: container app cannot pull',
  ],
  "only a Job's Pod ready": [
    [web, running('web', { ready: false }), running('web', { name: 'm', owner: 'Job/m' })],
    'error NoReadyEndpoints: web-1',
    'warning SelectorTooBroad: Job/m',
  ],
  'Pods of the other family': [
    [web, running('web', { ips: ['fd00::1'] })],
    'error NoReadyEndpoints: no usable IPv4 address',
  ],
  'unready Pods beside other endpoints': [
    [web, running('web', { ready: false }), slice('web')],
    'warning NoReadyEndpoints: Other slices give it 1',
  ],
  "a ReplicaSet's failure under a Rollout": [
    [
      web,
      rollout(),
      deployment('web-1', {
        kind: 'ReplicaSet',
        metadata: { ownerReferences: [{ kind: 'Rollout', name: 'web', controller: true }] },
        status: { conditions: [{ type: 'ReplicaFailure', status: 'True', message: 'no quota' }] },
      }),
    ],
    'error NoReadyEndpoints: Rollout/web cannot create Pods: no quota',
  ],
  'no replicas': [[web, deployment('web', { spec: { replicas: 0 } })], 'warning ScaledToZero: Deployment/web'],
  ...Object.fromEntries(
    ['Deployment', 'StatefulSet', 'DaemonSet', 'ReplicaSet'].map((kind) => [
      `a typo in a ${kind}'s label`,
      [[web, deployment('x', { kind, labels: { app: 'wbe' } })], `error NoPodsSelected: ${kind}/x: label app is "wbe"`],
    ]),
  ),
  'a namesake with another label': [
    [web, rollout({ labels: { app: 'shop' } })],
    'error NoPodsSelected: Rollout/web: label app is "shop"',
  ],
  'a selector with a label too many': [
    [svc('front', { selector: { app: 'web', tier: 'a' } }), app],
    'error NoPodsSelected: label tier is missing',
  ],
  'labels on the workload only': [
    [web, deployment('x', { labels: { run: 'y' }, metadata: { labels: { app: 'web' } } })],
    'error NoPodsSelected: not in spec.template',
  ],
  'only a Job selected': [
    [web, job(), deployment('web', { labels: { app: 'shop' } })],
    "error NoPodsSelected: but for a Job's. The nearest is Deployment/web",
  ],
  'no Pod among running ones': [[web, running('cart')], 'error NoPodsSelected: No Pod in namespace default'],
  'a workload in another namespace': [
    [web, deployment('web', { metadata: { namespace: 'shop' } })],
    'warning OtherNamespace: Deployment shop/web',
  ],
  'a Job': [[web, app, job()], 'warning SelectorTooBroad: Job/migrate'],
  'a CronJob': [
    [web, app, { ...job({ kind: 'CronJob' }), spec: { jobTemplate: { spec: job().spec } } }],
    'warning SelectorTooBroad: CronJob/migrate',
  ],
  'a worker': [
    [web, app, deployment('worker', { labels: { app: 'web' }, container: { ports: [] } })],
    'warning SelectorTooBroad: Deployment/worker, which declares no port',
  ],
  'another program on the same port': [
    [
      svc('web', { selector: { shop: 'a' } }),
      deployment('api', { labels: { shop: 'a', app: 'api' }, container: { image: 'api' } }),
      deployment('web', { labels: { shop: 'a', app: 'web' } }),
    ],
    'warning SelectorTooBroad: Beside Deployment/web, it selects Deployment/api',
  ],
  'a port name that a template lacks': [
    [to('www'), app],
    'error PortNotFound: "www" (TCP), but Deployment/web declares only http (8080/TCP)',
  ],
  'a port name that Pods lack': [
    [to('www'), running('web', { owner: 'ReplicaSet/web-x', labels: { app: 'web', 'pod-template-hash': 'x' } })],
    'error PortNotFound: Deployment/web',
  ],
  "a port name of an init container's": [
    [
      to('setup'),
      deployment('web', { podSpec: { initContainers: [{ ports: [{ name: 'setup', containerPort: 1 }] }] } }),
    ],
    'error PortNotFound: setup',
  ],
  'a named port of another protocol': [[to('http', { protocol: 'UDP' }), app], 'error ProtocolMismatch: (UDP)'],
  'a numbered port of another protocol': [
    [web, declaring({ containerPort: 8080, protocol: 'UDP' })],
    'warning ProtocolMismatch: 8080/UDP',
  ],
  'an undeclared port': [[to(80), app], 'warning TargetPortUndeclared: http (8080/TCP)'],
  'an undeclared port beside one whose name only holds a side word': [
    [to(80), declaring({ name: 'promotions', containerPort: 81 })],
    'warning TargetPortUndeclared: promotions',
  ],
  "a database's Service that selects a web server": [
    [svc('db', { selector: { app: 'web' }, ports: [{ port: 5432 }] }), app],
    'warning TargetPortUndeclared: 5432',
  ],
  'a wrong port name in a mesh': [[to('www'), meshed], 'warning PortNotFound: www'],
  'a wrong port number in a mesh': [[to(80), meshed], 'warning TargetPortUndeclared: 8080'],
  'another program under the same labels': [
    [web, app, deployment('grafana', { labels: { app: 'web' }, container: { image: 'grafana' } })],
    'warning SelectorTooBroad: Deployment/grafana',
  ],
  'a UDPRoute to a TCP port': [
    [web, app, route({ name: 'web', port: 80 }, 'UDPRoute', 'v1alpha2')],
    'error BackendPortNotFound: http (80/TCP)',
  ],
  'a GRPCRoute to the target port': [
    [web, app, route({ name: 'web', port: 8080 }, 'GRPCRoute')],
    'error BackendPortNotFound: 8080',
  ],
  'an Ingress of v1beta1': [
    [
      web,
      app,
      {
        ...ingress(''),
        apiVersion: 'networking.k8s.io/v1beta1',
        spec: { backend: { serviceName: 'web', servicePort: 81 } },
      },
    ],
    'error BackendPortNotFound: 81',
  ],
  'a route to another version': [[web, app, ingress('web-v2')], 'warning BackendNotFound: web-v2'],
  'an alias for an address, behind an Ingress': [[alias('192.0.2.9'), ingress('db')], 'warning NoDnsRecord: 192.0.2.9'],
  'an alias for a name and a namespace': [[alias('web.default'), web, app], 'warning NoDnsRecord: short name'],
  "a policy for a mesh's tunnel": [[web, app, policy('web', [{ port: 15_008 }])], 'warning NetworkPolicyBlocks: 15008'],
  'a range that ends too soon': [
    [web, app, policy('web', [{ port: 8000, endPort: 8079 }])],
    'error NetworkPolicyBlocks: 8000-8079',
  ],
  "a slice's port name": [[db, slice('db', { ports: [{ port: 1 }] })], 'error PortNotFound: only unnamed (TCP)'],
  "a slice's protocol": [
    [db, slice('db', { ports: [{ name: 'http', port: 1, protocol: 'UDP' }] })],
    'error ProtocolMismatch: (UDP)',
  ],
  "an Endpoints object's protocol": [
    [db, endpoints('db', undefined, { protocol: 'UDP' })],
    'error ProtocolMismatch: (UDP)',
  ],
  'an Ingress to a misspelt Service': [[web, app, ingress('wbe')], 'error BackendNotFound: Did you mean web?'],
  'an Ingress to the target port': [
    [web, app, ingress('web', { number: 8080 })],
    'error BackendPortNotFound: only http (80)',
  ],
  'a default backend': [
    [web, app, { ...ingress(''), spec: { defaultBackend: { service: { name: 'web', port: { name: 'x' } } } } }],
    'error BackendPortNotFound: "x"',
  ],
  'an HTTPRoute to a misspelt Service': [
    [web, app, route({ name: 'web-svc', port: 80 }, 'HTTPRoute', 'v1beta1')],
    'error BackendNotFound: web-svc',
  ],
  'a TCPRoute across namespaces': [
    [svc('web', {}, { namespace: 'shop' }), route({ name: 'web', namespace: 'shop', port: 1 }, 'TCPRoute', 'v1alpha2')],
    'error BackendPortNotFound: port 1',
  ],
  "a policy for the Service's port": [
    [web, app, policy('web', [{ port: 80 }])],
    'error NetworkPolicyBlocks: on 8080/TCP, but NetworkPolicy only admits only 80/TCP',
  ],
  'a policy for another protocol': [
    [to('http'), running('web'), policy('web', [{ protocol: 'UDP' }])],
    'error NetworkPolicyBlocks: any/UDP',
  ],
  'a policy that denies all': [
    [web, app, policy('', undefined, { podSelector: {} })],
    'warning NetworkPolicyBlocks: admits nothing',
  ],
  'a Node without a local endpoint': [[local, running('web'), ...nodes], 'warning NoLocalEndpoints: traffic: n2'],
  'a serviceName of no Service': [[headless, stateful('peers')], 'warning ServiceNameMismatch: serviceName is peers'],
  "a serviceName of another's Service": [
    [svc('db', { clusterIP: 'None' }), deployment('db'), stateful('db')],
    'warning ServiceNameMismatch: does not select its Pods',
  ],
  "a Pod's subdomain": [
    [headless, running('web', { podSpec: { hostname: 'a', subdomain: 'peers' } })],
    'warning ServiceNameMismatch: subdomain is peers',
  ],
  'members that wait for each other': [
    [headless, member(0), member(1)],
    'error NoReadyEndpoints: 2 Pods',
    'warning PeersUndiscoverable: publishNotReadyAddresses',
  ],
  'members that are published unready': [
    [svc('web', { clusterIP: 'None', publishNotReadyAddresses: true }), member(0)],
    'warning NoReadyEndpoints: all the same',
  ],
  'an alias for an address': [[alias('192.0.2.9')], 'error NoDnsRecord: 192.0.2.9'],
  'an alias for a URL': [[alias('https://example.test')], 'error NoDnsRecord: no DNS name'],
  'an alias for a short name': [[alias('web.shop.svc')], 'warning NoDnsRecord: short name'],
  'a slice without its label': [[db, slice(undefined)], 'error SliceNotLinked: The Service db has no endpoints'],
  'a misnamed Endpoints object': [[db, endpoints('db-endpoints')], 'error SliceNotLinked: db-endpoints'],
  'a slice of names': [
    [db, slice('db', { addressType: 'FQDN', endpoints: [{ addresses: ['db.example.test'] }] })],
    'error UnusableEndpoints: FQDN',
  ],
  'a slice of the other family': [
    [db, slice('db', { addressType: 'IPv6', endpoints: [{ addresses: ['fd00::1'] }] })],
    'warning UnusableEndpoints: is IPv6',
  ],
  'a slice of a cluster IP': [
    [db, svc('web', { clusterIP: '10.96.0.9' }), slice('db', { endpoints: [{ addresses: ['10.96.0.9'] }] })],
    'error UnusableEndpoints: cluster IP of the Service web',
  ],
  'a slice with nothing ready': [
    [db, slice('db', { endpoints: [{ addresses: ['198.51.100.1'], conditions: { ready: false } }] })],
    'error NoReadyEndpoints: db-1',
  ],
  'a selector over hand-made endpoints': [[svc('db'), endpoints('db')], 'error EndpointsOverwritten: 198.51.100.1'],
  'a finalizer': [
    [svc('web', {}, { deletionTimestamp: '2025-01-01T00:00:00Z', finalizers: ['a.test/hold'] }), app],
    'error ServiceDeleting: a.test/hold',
  ],
  'a selector in an annotation': [
    [
      svc(
        'web',
        { selector: null, ports: [{ port: 80, targetPort: 'x' }] },
        { annotations: { 'kube-troupe.dev/selector': 'app in (web,b)' } },
      ),
      app,
    ],
    'error PortNotFound: Deployment/web',
  ],
};

const SOUND: Record<string, object[]> = {
  'a whole path': [
    web,
    app,
    ingress('web', { name: 'http' }),
    route({ name: 'web', port: 80 }),
    policy('web', [{ port: 'http' }]),
  ],
  'a Pod that is starting beside a ready one': [web, running('web'), running('web', { name: 'b', ready: false })],
  "Helm's tests": [
    web,
    app,
    job({ metadata: helmTest }),
    { ...running('web', { metadata: helmTest, container: { ports: [] } }), status: undefined },
  ],
  'a Pod as a manifest, beside a hand-made slice': [web, { ...running('web'), status: undefined }, db, slice('db')],
  'a canary': [
    web,
    app,
    deployment('canary', { labels: { app: 'web', track: 'canary' }, container: { image: 'next' } }),
  ],
  'a completed Job': [
    web,
    running('web'),
    running('web', { name: 'm', owner: 'Job/m', ready: false, phase: 'Succeeded' }),
  ],
  'a Job that lacks the named port': [to('http'), app, job()],
  "a Job's own Service": [svc('web', { selector: { 'job-name': 'migrate' } }), job()],
  'any kind with a Pod template': [web, deployment('web', { kind: 'CloneSet', apiVersion: 'example.test/v1' })],
  'a custom kind whose operator adds labels': [
    web,
    deployment('web', { kind: 'Notebook', apiVersion: 'example.test/v1', labels: {} }),
  ],
  'a custom kind with other fields': [
    deployment('web', { kind: 'Fleet', apiVersion: 'example.test/v1', spec: { replicas: 'auto' } }),
  ],
  "a Rollout's own labels": [
    svc('web', { selector: { app: 'web', role: 'live', 'rollouts-pod-template-hash': 'x' } }),
    rollout({ spec: { strategy: { blueGreen: { activeMetadata: { labels: { role: 'live' } } } } } }),
  ],
  'a Rollout that borrows a template': [
    web,
    deployment('web', { spec: { replicas: 0 } }),
    { ...rollout(), spec: { workloadRef: { name: 'web' } } },
  ],
  "an operator's Pods beside a worker": [
    svc('db', { selector: { shop: 'a', app: 'db' } }),
    deployment('worker', { labels: { shop: 'a', app: 'worker' }, container: { ports: [] } }),
  ],
  "an operator's Pods beside a sibling": [web, app, svc('web-db', { ports: [{ port: 5432 }] })],
  'a label that a leader gives itself': [web, app, svc('leader', { selector: { app: 'web', leader: 'true' } })],
  'a role that a database gives itself': [svc('web', { selector: { app: 'web', role: 'replica' } }), stateful('', 1)],
  'versions with images of their own': [
    web,
    ...['v1', 'v2'].map((v) => deployment(`web-${v}`, { labels: { app: 'web' }, container: { image: `web-${v}` } })),
  ],
  'a canary that declares no port': [
    web,
    app,
    deployment('web-canary', { labels: { app: 'web' }, container: { ports: [] } }),
  ],
  'only a sidecar that declares a port': [
    web,
    deployment('web', {
      podSpec: { containers: [{ name: 'app' }, { name: 'sql', ports: [{ containerPort: 5432 }] }] },
    }),
  ],
  "only a mesh's ports declared": [
    web,
    declaring({ name: 'linkerd-proxy', containerPort: 4143 }, { name: 'linkerd-admin', containerPort: 4191 }),
  ],
  'an empty selector': [svc('db', { selector: {} }), slice('db'), app],
  'a resource backend': [{ ...ingress(''), spec: { defaultBackend: { resource: { kind: 'Bucket', name: 'web' } } } }],
  'no declared port': [web, declaring()],
  'a port that only a probe uses': [
    to(9000),
    deployment('web', { container: { readinessProbe: { tcpSocket: { port: 9000 } } } }),
  ],
  'only a side port declared': [web, declaring({ name: 'metrics', containerPort: 9090 })],
  "a database's web console": [to(5432, { name: 'sql' }), app],
  "a sidecar's port": [
    to('proxy'),
    deployment('web', {
      podSpec: { initContainers: [{ restartPolicy: 'Always', ports: [{ name: 'proxy', containerPort: 1 }] }] },
    }),
  ],
  "an injected sidecar's port": [to('mesh-admin'), meshed],
  'both protocols on one declared port': [
    svc('web', { ports: ['TCP', 'UDP'].map((protocol) => ({ name: protocol.toLowerCase(), port: 8080, protocol })) }),
    app,
  ],
  'a route to a Service of another chart': [web, app, ingress('web'), route({ name: 'grafana', port: 80 })],
  'backends that are no Services': [
    web,
    app,
    ingress('wbe', { name: 'use-annotation' }),
    route({ name: 'wbe', kind: 'ServiceImport', group: 'x.test' }),
  ],
  'a route to any port of an alias': [alias('db.example.test.'), ingress('db', { number: 443 })],
  'policies that add up': [web, app, policy('web'), policy('web', [{ port: 8000, endPort: 9000 }], {}, 'range')],
  'a rule without ports': [web, app, policy('web', [])],
  'policies for egress, or for other Pods': [
    web,
    app,
    policy('web', undefined, { policyTypes: ['Egress'] }),
    policy('db', undefined, {}, 'db'),
  ],
  "a policy on the host's network": [web, deployment('web', { podSpec: { hostNetwork: true } }), policy('web')],
  'a load balancer that checks its Nodes': [
    svc('web', { type: 'LoadBalancer', externalTrafficPolicy: 'Local' }),
    running('web'),
    ...nodes,
  ],
  'a DaemonSet on some Nodes': [local, running('web', { owner: 'DaemonSet/web' }), ...nodes],
  'a StatefulSet and its Service': [headless, stateful('web'), member(0, true), member(1)],
  'one replica without a Service of its serviceName': [web, stateful('unused', 1)],
  'hand-made endpoints': [db, slice('db'), svc('old', { selector: null }), endpoints('old')],
  'a silenced reason': [
    svc('web', {}, { annotations: { 'kube-troupe.dev/ignore': 'Other, SelectorTooBroad' } }),
    app,
    job(),
  ],
  'a reason silenced on a route': [
    web,
    app,
    { ...ingress('wbe'), metadata: { name: 'a', annotations: { 'kube-troupe.dev/ignore': 'BackendNotFound' } } },
  ],
};

async function problems(objects: object[]) {
  const { stdout, stderr } = await troupeOn(objects, 'check', '-o=json');
  expect(stderr).toBe('');
  return JSON.parse(stdout).findings.filter(({ severity }: any) => severity !== 'info');
}

describe('check', () => {
  it.each(Object.entries(FAULTS))('finds %s', async (_, [objects, ...expected]) => {
    expect(await problems(objects)).toMatchObject(
      expected.map((text) => {
        const [, severity, reason, message] = /^(\w+) (\w+): (.*)/.exec(text)!;
        return { severity, reason, message: expect.stringContaining(message!), cure: expect.any(String) };
      }),
    );
  });

  it.each(Object.entries(SOUND))('raises no alarm for %s', async (_, objects) => {
    expect(await problems(objects)).toEqual([]);
  });

  it("judges a Service from a controller's caches, which lack most kinds", () => {
    const [services, pods] = [new Store(serviceKind), new Store(podKind)];
    const inShop = (object: any) => ({ ...object, metadata: { ...object.metadata, namespace: 'shop' } });
    const service = serviceKind.fromJson(inShop(svc('oom')));
    services.put(service);
    pods.put(podKind.fromJson(inShop(unreadyPod('oom'))));
    const stores = new Map<any, any>([services, pods].map((store) => [store.kind, store]));
    expect(
      checkService(service, { storeOf: (kind) => stores.get(kind), knows: (kind) => stores.has(kind) }),
    ).toMatchObject([
      {
        severity: 'error',
        reason: 'NoReadyEndpoints',
        message: 'No Pod is ready: container app was OOMKilled (Pod oom).',
      },
    ]);
  });
});
