// Objects with the bulk that they have in production, as decoding it is much of a controller's work.
import type { Json } from '../../cluster/harness/api.ts';
import { nodeObject } from '../../cluster/harness/fixtures.ts';
import { type NodeFacts, type PodFacts, range, type ServiceFacts } from './layout.ts';

const STARTED = '2025-01-01T00:00:00Z';
const CONTAINERS = [
  { name: 'app', port: { name: 'http', containerPort: 8080 }, settings: 4 },
  { name: 'proxy', port: { name: 'metrics', containerPort: 9090 }, settings: 2 },
];
const imageOf = (name: string) => `registry.example.test/shop/${name}:1.42.7`;
const digestOf = (name: string) => `registry.example.test/shop/${name}@sha256:${'5f'.repeat(32)}`;

export function podManifest({ name, namespace, service, node }: PodFacts): Json {
  const owner = { apiVersion: 'apps/v1', kind: 'ReplicaSet', name: `${service}-7d9c6b58f4`, controller: true };
  return {
    metadata: {
      name,
      namespace,
      labels: { app: service, 'app.kubernetes.io/part-of': 'shop', 'pod-template-hash': '7d9c6b58f4' },
      annotations: { 'prometheus.io/scrape': 'true', 'prometheus.io/port': '9090' },
      ownerReferences: [{ ...owner, uid: '9b1f6c1e-52d3-4c0b-8a47-3e5d2f7a9c10' }],
    },
    spec: {
      nodeName: node,
      containers: CONTAINERS.map(({ name, port, settings }) => ({
        name,
        image: imageOf(name),
        ports: [port],
        env: range(settings).map((n) => ({ name: `SHOP_SETTING_${n}`, value: `value-of-setting-number-${n}` })),
        resources: { requests: { cpu: '100m', memory: '128Mi' }, limits: { memory: '256Mi' } },
        readinessProbe: { httpGet: { path: '/readyz', port: port.name } },
        livenessProbe: { httpGet: { path: '/healthz', port: port.name } },
        volumeMounts: [{ name: 'config', mountPath: '/etc/shop', readOnly: true }],
      })),
      volumes: [{ name: 'config', configMap: { name: 'shop-config' } }],
    },
  };
}

/** What a kubelet reports. */
export function podStatus({ ip }: PodFacts, ready: boolean, since = STARTED): Json {
  const condition = (type: string, holds: boolean, lastTransitionTime: string) => ({
    type,
    status: holds ? 'True' : 'False',
    lastTransitionTime,
  });
  return {
    phase: 'Running',
    hostIP: '192.0.2.1',
    podIP: ip,
    podIPs: [{ ip }],
    startTime: STARTED,
    conditions: [
      ...['PodReadyToStartContainers', 'Initialized', 'PodScheduled'].map((type) => condition(type, true, STARTED)),
      ...['Ready', 'ContainersReady'].map((type) => condition(type, ready, since)),
    ],
    containerStatuses: CONTAINERS.map(({ name }) => ({
      name,
      ready,
      started: true,
      restartCount: 0,
      image: imageOf(name),
      imageID: digestOf(name),
      containerID: `containerd://${'c4'.repeat(32)}`,
      state: { running: { startedAt: STARTED } },
    })),
  };
}

export function nodeManifest({ name, zone }: NodeFacts, ready = true): Json {
  const labels = { 'kubernetes.io/hostname': name, 'kubernetes.io/os': 'linux', 'kubernetes.io/arch': 'amd64' };
  const node = nodeObject({ name, zone, cpu: '16', ready, labels });
  const images = range(20).map((n) => ({ names: [digestOf(`image-${n}`), imageOf(`image-${n}`)], sizeBytes: 2 ** 27 }));
  return { ...node, status: { ...node.status, images } };
}

export function serviceManifest({ name, namespace, ip }: ServiceFacts, hinted = false): Json {
  const annotations = hinted ? { 'service.kubernetes.io/topology-mode': 'Auto' } : undefined;
  return {
    metadata: { name, namespace, labels: { app: name }, annotations },
    spec: { clusterIP: ip, selector: { app: name }, ports: [{ name: 'http', port: 80, targetPort: 'http' }] },
  };
}
