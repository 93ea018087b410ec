import { BoundedCache } from '../../kube/bounded-cache.ts';
import type { Kind, Labels } from '../../kube/kind.ts';
import { type NamedPort, type Pod, podKind } from '../../kube/kinds/pod.ts';
import * as json from '../../kube/wire/json-fields.ts';
import { ProtobufReader } from '../../kube/wire/protobuf-reader.ts';
import * as pb from '../../kube/wire/protobuf-types.ts';

/** What checks need of a Pod or a template, and the controllers' caches do without. Like Pods mostly share it. */
export interface Wiring {
  /** Its controller. */
  readonly owner?: { readonly kind: string; readonly name: string };
  /** Those of its containers and sidecars, unnamed ones too. */
  readonly ports: readonly NamedPort[];
  /** Its first container declares none of them. */
  readonly firstIsPortless: boolean;
  /** The port numbers that its probes use, and on which it therefore listens. */
  readonly probed: readonly number[];
  /** Without tags. */
  readonly images: readonly string[];
  readonly hostNetwork: boolean;
  readonly helmTest: boolean;
  /** It asks a mesh for a sidecar. */
  readonly injected: boolean;
}

export interface WiredPod extends Pod {
  readonly wiring?: Wiring;
}

const NUMBER = pb.message({ number: [2, pb.integer] });
const PORT_NUMBER: pb.Type = { ...NUMBER, read: (reader) => (NUMBER.read(reader) as json.Fields).number };
const HANDLER = pb.message({
  httpGet: [2, pb.message({ port: [2, PORT_NUMBER] })],
  tcpSocket: [3, pb.message({ port: [1, PORT_NUMBER] })],
  grpc: [4, pb.message({ port: [1, pb.integer] })],
});
const WRAPPED = pb.message({ handler: [1, HANDLER] });
const PROBE: pb.Type = { ...WRAPPED, read: (reader) => (WRAPPED.read(reader) as json.Fields).handler };
const CONTAINERS = pb.listOf(
  pb.message({
    image: [2, pb.text],
    ports: [6, pb.listOf(pb.message({ name: [1, pb.text], containerPort: [3, pb.integer], protocol: [4, pb.text] }))],
    livenessProbe: [10, PROBE],
    readinessProbe: [11, PROBE],
    startupProbe: [22, PROBE],
    restartPolicy: [24, pb.text],
  }),
);
const OWNER = pb.message({ kind: [1, pb.text], name: [3, pb.text], controller: [6, pb.flag] });

/** A Pod template has the same field numbers as a Pod. */
export const TEMPLATE: pb.Message = pb.message({
  metadata: [
    1,
    pb.message({
      labels: [11, pb.mapOf(pb.text)],
      annotations: [12, pb.mapOf(pb.text)],
      ownerReferences: [13, pb.listOf(OWNER)],
    }),
  ],
  spec: [
    2,
    pb.message({
      containers: [2, CONTAINERS],
      hostNetwork: [11, pb.flag],
      subdomain: [17, pb.text],
      initContainers: [20, CONTAINERS],
    }),
  ],
});

const wirings = new BoundedCache<Wiring>(2 ** 21);

const REVISED = ['ReplicaSet', 'DaemonSet'];
/** Under their shared labels, which name a revision: one controller's Pods, whose wiring is decoded only once. */
const replicas = new WeakMap<Labels, { owner: string; ports: Pod['ports']; wiring: Wiring }>();

/** Decodes the same Pods as `podKind`, with their wiring. */
export const wiredPodKind: Kind<WiredPod> = {
  ...podKind,
  fromJson: (object) => ({ ...podKind.fromJson(object), wiring: wiringOf(json.fields(object, 'a Pod')) }),
  fromProtobuf(bytes, start, end) {
    const pod = podKind.fromProtobuf?.(bytes, start, end) as Pod;
    const reader = new ProtobufReader(bytes, start, end);
    const metadata = reader.seek(1) ? reader.message() : undefined;
    const owner = metadata?.seek(13) ? bytes.toString('latin1', metadata.start, metadata.end) : '';
    const known = replicas.get(pod.metadata.labels);
    if (known?.owner === owner && known.ports === pod.ports) return { ...pod, wiring: known.wiring };
    const wiring = wiringOf(TEMPLATE.decode(bytes, start, end));
    if (wiring.owner && REVISED.includes(wiring.owner.kind))
      replicas.set(pod.metadata.labels, { owner, ports: pod.ports, wiring });
    return { ...pod, wiring };
  },
};

/** It was typed into a file, and says nothing of how it runs. */
export function isManifest({ detail, ips }: Pod): boolean {
  return detail?.phase === '' && detail.containers.length === 0 && !detail.unscheduled && ips.length === 0;
}

export function isHelmTest(annotations: json.Fields = {}): boolean {
  const hook = annotations['helm.sh/hook'];
  return typeof hook === 'string' && /\btest\b/.test(hook);
}

function wiringOf(pod: json.Fields): Wiring {
  const [metadata, spec] = [json.fields(pod.metadata, 'metadata'), json.fields(pod.spec, 'spec')];
  const annotations = json.fields(metadata.annotations, 'metadata.annotations');
  const all = (value: unknown, field: string): json.Fields[] => json.objects(value, field, (each) => each);
  const owner = all(metadata.ownerReferences, 'metadata.ownerReferences').find(({ controller }) => controller);
  const containers = [
    ...all(spec.containers, 'spec.containers'),
    ...all(spec.initContainers, 'spec.initContainers').filter(({ restartPolicy }) => restartPolicy === 'Always'),
  ];
  const wiring: Wiring = {
    owner: owner && { kind: json.text(owner.kind, "an owner's kind"), name: json.text(owner.name, "an owner's name") },
    ports: containers.flatMap(({ ports }) =>
      json.objects(ports, "a container's ports", (port) => ({
        name: json.text(port.name, "a container port's name"),
        protocol: json.text(port.protocol, "a container port's protocol") || 'TCP',
        port: json.integer(port.containerPort, 'containerPort') ?? 0,
      })),
    ),
    firstIsPortless: all(containers[0]?.ports, "a container's ports").length === 0,
    probed: containers.flatMap((each) => [each.readinessProbe, each.livenessProbe, each.startupProbe].flatMap(portOf)),
    images: containers.map(({ image }) => json.text(image, "a container's image").replace(/(:[^/@:]*)?(@.*)?$/, '')),
    hostNetwork: spec.hostNetwork === true,
    helmTest: isHelmTest(annotations),
    injected: [annotations, json.fields(metadata.labels, 'metadata.labels')].some((map) =>
      Object.keys(map).some((key) => key.includes('inject') && map[key] !== 'false' && map[key] !== 'disabled'),
    ),
  };
  const key = JSON.stringify(wiring);
  return wirings.get(key) ?? wirings.add(key, wiring);
}

function portOf(probe: unknown): number[] {
  const { httpGet, tcpSocket, grpc } = json.fields(probe, 'a probe');
  const { port } = json.fields(httpGet ?? tcpSocket ?? grpc, "a probe's handler");
  return typeof port === 'number' && port > 0 ? [port] : [];
}
