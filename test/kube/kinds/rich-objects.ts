// Objects that a real server accepts, and that between them use every field that a view keeps.

export const metadata = {
  labels: { app: 'web', constructor: 'a', toString: 'b', 'example.test/a__proto__b': '', '7': 'seven' },
  annotations: { constructor: 'naïve ✓\nsecond line', 'example.test/empty': '' },
  finalizers: ['example.test/one', 'example.test/two'],
  ownerReferences: [
    { apiVersion: 'v1', kind: 'Service', name: 'web', uid: 'u1', controller: true, blockOwnerDeletion: false },
    { apiVersion: 'example.test/v1', kind: 'Thing', name: 'thing', uid: 'u2' },
  ],
};

const container = (name: string, ports: object[], more = {}) => ({ name, image: 'example.test/image', ports, ...more });

export const pod = {
  metadata: { name: 'rich', ...metadata },
  spec: {
    nodeName: 'node-1',
    hostname: 'host',
    subdomain: 'sub',
    initContainers: [
      container('setup', [{ name: 'setup', containerPort: 1 }]),
      container('sidecar', [{ name: 'proxy', containerPort: 15_001 }], { restartPolicy: 'Always' }),
    ],
    containers: [
      container('main', [{ containerPort: 9 }, { name: 'http', containerPort: 8080, hostPort: 80 }], {
        env: [{ name: 'LONG', value: 'x'.repeat(40_000) }],
        readinessProbe: { httpGet: { port: 'http' } },
      }),
      container('other', [
        { name: 'dns', containerPort: 53, protocol: 'UDP' },
        { name: 'signal', containerPort: 65_535, protocol: 'SCTP' },
      ]),
    ],
  },
  status: {
    phase: 'Running',
    hostIP: '10.9.9.9',
    podIP: 'fd00::1',
    podIPs: [{ ip: 'fd00::1' }, { ip: '10.0.0.1' }],
    conditions: [
      { type: 'ContainersReady', status: 'False', lastTransitionTime: '2020-01-01T00:00:00Z' },
      {
        type: 'Ready',
        status: 'True',
        lastProbeTime: '2021-01-01T00:00:00Z',
        lastTransitionTime: '2040-01-01T00:00:00Z',
      },
      { type: 'PodScheduled', status: 'False' },
    ],
  },
};

export const services = [
  {
    metadata: { name: 'rich', ...metadata },
    spec: {
      type: 'NodePort',
      selector: { app: 'web', constructor: '' },
      ipFamilyPolicy: 'RequireDualStack',
      ipFamilies: ['IPv6', 'IPv4'],
      publishNotReadyAddresses: true,
      trafficDistribution: 'PreferClose',
      ports: [
        { name: 'http', port: 80, targetPort: 'http', appProtocol: 'kubernetes.io/h2c' },
        { name: 'dns', port: 53, targetPort: 5353, protocol: 'UDP' },
        { name: 'plain', port: 81 },
      ],
    },
  },
  { metadata: { name: 'headless' }, spec: { clusterIP: 'None' } },
  { metadata: { name: 'external' }, spec: { type: 'ExternalName', externalName: 'example.test' } },
];

const targetRef = {
  apiVersion: 'v1',
  kind: 'Pod',
  namespace: 'elsewhere',
  name: 'p',
  uid: 'u',
  resourceVersion: '12',
  fieldPath: 'spec.containers{main}',
};

export const slices = [
  {
    metadata: { generateName: 'rich-', ...metadata },
    addressType: 'IPv6',
    ports: [{ name: 'dns', protocol: 'UDP', port: 53, appProtocol: 'dns' }, {}, { name: 'odd', port: -1 }],
    endpoints: [
      {
        addresses: ['fd00::1', 'fd00::2'],
        conditions: { ready: false, serving: true, terminating: true },
        hostname: 'host',
        targetRef,
        nodeName: 'node-1',
        zone: 'a',
        hints: { forZones: [{ name: 'a' }, { name: 'b' }], forNodes: [{ name: 'node-1' }] },
      },
      { addresses: ['fd00::3'], conditions: { serving: false }, targetRef: {}, zone: '', hints: {} },
      { addresses: ['fd00::4'] },
    ],
  },
  { metadata: { name: 'empty' }, addressType: 'IPv4' },
];

export const endpoints = [
  {
    metadata: { name: 'rich', ...metadata },
    subsets: [
      {
        addresses: [{ ip: '10.0.0.9', hostname: 'host', nodeName: 'node-1', targetRef }, { ip: '10.0.0.2' }],
        notReadyAddresses: [{ ip: 'fd00::1' }],
        ports: [
          { name: 'http', port: 80, appProtocol: 'http' },
          { name: 'dns', port: 53, protocol: 'UDP' },
        ],
      },
      { notReadyAddresses: [{ ip: '10.0.0.3' }], ports: [{ port: 81 }] },
      { addresses: [{ ip: '10.0.0.4' }] },
    ],
  },
  { metadata: { name: 'empty' } },
];
