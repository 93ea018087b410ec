import { BoundedCache } from '../bounded-cache.ts';
import type { Kind, View } from '../kind.ts';
import type { Draft } from '../wire/draft.ts';
import { intern } from '../wire/intern.ts';
import * as json from '../wire/json-fields.ts';
import {
  commonMetadataFromJson,
  commonMetadataFromProtobuf,
  NO_METADATA,
  sameCommonMetadata,
} from '../wire/metadata.ts';
import { ProtobufReader } from '../wire/protobuf-reader.ts';
import { detailFromJson, detailFromProtobuf, type PodDetail } from './pod-detail.ts';

/** What endpoint rules need of a Pod. Its metadata has the five common fields only. */
export interface Pod extends View {
  /** Empty while unscheduled. */
  readonly nodeName: string;
  readonly hostname: string;
  readonly subdomain: string;
  /** `status.podIPs`, as written. */
  readonly ips: readonly string[];
  /** The phase is `Succeeded` or `Failed`. */
  readonly finished: boolean;
  /** It has a deletionTimestamp. */
  readonly terminating: boolean;
  /** The `Ready` condition is `True`. */
  readonly ready: boolean;
  /** The `Ready` condition's lastTransitionTime in epoch seconds, or 0. */
  readonly readyChangedAt: number;
  /** The named ports of the containers, then those of the sidecars. Pods with equal ports mostly share the array. */
  readonly ports: readonly NamedPort[];
  /** Only while it is not ready, or has finished. A cached view has the latest, but a change of it wakes no actor. */
  readonly detail?: PodDetail;
}

export interface NamedPort {
  readonly name: string;
  readonly protocol: string;
  readonly port: number;
}

export const podKind: Kind<Pod> = {
  apiVersion: 'v1',
  kind: 'Pod',
  plural: 'pods',
  namespaced: true,
  fromJson,
  fromProtobuf,
  same(kept, next) {
    if (!sameButForDetail(kept, next)) return false;
    // The store keeps the older view and tells nobody, so that one takes over the detail, as it does the version.
    if (next.detail) (kept as Draft<Pod>).detail = next.detail;
    return true;
  },
};

function sameButForDetail(a: Pod, b: Pod): boolean {
  return (
    a.ready === b.ready &&
    a.readyChangedAt === b.readyChangedAt &&
    a.terminating === b.terminating &&
    a.finished === b.finished &&
    a.nodeName === b.nodeName &&
    a.hostname === b.hostname &&
    a.subdomain === b.subdomain &&
    a.ips.length === b.ips.length &&
    a.ips.every((ip, index) => ip === b.ips[index]) &&
    (a.ports === b.ports || portsKey(a.ports) === portsKey(b.ports)) &&
    sameCommonMetadata(a.metadata, b.metadata)
  );
}

const NONE: readonly never[] = [];
const portLists = new BoundedCache<readonly NamedPort[]>(2 ** 18);

function portsKey(ports: readonly NamedPort[]): string {
  return JSON.stringify(ports);
}

function sharedPorts(ports: readonly NamedPort[]): readonly NamedPort[] {
  if (ports.length === 0) return NONE;
  const key = portsKey(ports);
  return portLists.get(key) ?? portLists.add(key, ports.slice());
}

function fromJson(object: unknown): Pod {
  const pod = json.fields(object, 'a Pod');
  const metadata = json.fields(pod.metadata, 'metadata');
  const spec = json.fields(pod.spec, 'spec');
  const status = json.fields(pod.status, 'status');
  const ready = json.condition(status, 'Ready');
  const ips = json.objects(status.podIPs, 'status.podIPs', ({ ip }) => json.text(ip, 'status.podIPs[].ip'));
  const view: Draft<Pod> = {
    metadata: commonMetadataFromJson(metadata),
    nodeName: intern(json.text(spec.nodeName, 'spec.nodeName')),
    hostname: json.text(spec.hostname, 'spec.hostname'),
    subdomain: intern(json.text(spec.subdomain, 'spec.subdomain')),
    // The server fills podIPs from podIP; a file may have only the latter.
    ips: ips.length > 0 ? ips : status.podIP ? [json.text(status.podIP, 'status.podIP')] : NONE,
    finished: status.phase === 'Succeeded' || status.phase === 'Failed',
    terminating: !json.isAbsent(metadata.deletionTimestamp),
    ready: ready?.status === 'True',
    readyChangedAt: json.seconds(ready?.lastTransitionTime, "a condition's lastTransitionTime") ?? 0,
    ports: sharedPorts(portsFromJson(spec)),
  };
  if (!view.ready || view.finished) view.detail = detailFromJson(pod, view.readyChangedAt);
  return view;
}

function portsFromJson(spec: json.Fields): NamedPort[] {
  const ports: NamedPort[] = [];
  const collect = (container: json.Fields): void => {
    for (const item of json.list(container.ports, "a container's ports")) {
      const port = json.fields(item, "a container's port");
      const name = json.text(port.name, "a container port's name");
      const protocol = json.text(port.protocol, "a container port's protocol") || 'TCP';
      if (name !== '') ports.push({ name, protocol, port: json.integer(port.containerPort, 'containerPort') ?? 0 });
    }
  };
  json.objects(spec.containers, 'spec.containers', collect);
  json.objects(spec.initContainers, 'spec.initContainers', (container) => {
    if (container.restartPolicy === 'Always') collect(container);
  });
  return ports;
}

function fromProtobuf(bytes: Buffer, start: number, end: number): Pod {
  const pod: Draft<Pod> = {
    metadata: NO_METADATA,
    nodeName: '',
    hostname: '',
    subdomain: '',
    ips: NONE,
    finished: false,
    terminating: false,
    ready: false,
    readyChangedAt: 0,
    ports: NONE,
  };
  for (const reader = new ProtobufReader(bytes, start, end); reader.next(); ) {
    if (reader.field === 1) {
      pod.metadata = commonMetadataFromProtobuf(reader.message(), (other) => {
        if (other.field === 9) pod.terminating = other.seconds() !== undefined;
      });
    } else if (reader.field === 2) readSpec(reader.message(), pod);
    else if (reader.field === 3) readStatus(reader.message(), pod);
  }
  if (!pod.ready || pod.finished) pod.detail = detailFromProtobuf(bytes, start, end, pod.readyChangedAt);
  return pod;
}

function readSpec(spec: ProtobufReader, pod: Draft<Pod>): void {
  const ports: NamedPort[] = [];
  const sidecarPorts: NamedPort[] = [];
  while (spec.next()) {
    if (spec.field === 2) readPorts(spec.message(), ports);
    else if (spec.field === 10) pod.nodeName = intern(spec.text());
    else if (spec.field === 16) pod.hostname = spec.text();
    else if (spec.field === 17) pod.subdomain = intern(spec.text());
    else if (spec.field === 20) {
      const restartPolicy = spec.message();
      if (restartPolicy.seek(24) && restartPolicy.is('Always')) readPorts(spec.message(), sidecarPorts);
    }
  }
  pod.ports = sharedPorts(sidecarPorts.length > 0 ? ports.concat(sidecarPorts) : ports);
}

function readPorts(container: ProtobufReader, ports: NamedPort[]): void {
  while (container.seek(6)) {
    const port = { name: '', protocol: 'TCP', port: 0 };
    for (const reader = container.message(); reader.next(); ) {
      if (reader.field === 1) port.name = reader.text();
      else if (reader.field === 3) port.port = reader.integer();
      else if (reader.field === 4 && !reader.is('TCP')) port.protocol = reader.text() || 'TCP';
    }
    if (port.name !== '') ports.push(port);
  }
}

function readStatus(status: ProtobufReader, pod: Draft<Pod>): void {
  let ready: boolean | undefined;
  let ips: string[] | undefined;
  while (status.next()) {
    if (status.field === 1) pod.finished = status.is('Succeeded') || status.is('Failed');
    else if (status.field === 12 && ips) ips.push(status.wrappedText());
    else if (status.field === 12) ips = [status.wrappedText()];
    else if (status.field === 2 && ready === undefined) {
      const condition = status.message();
      if (!condition.seek(1) || !condition.is('Ready')) continue;
      ready = condition.seek(2) && condition.is('True');
      const changedAt = status.message();
      pod.ready = ready;
      pod.readyChangedAt = (changedAt.seek(4) && changedAt.seconds()) || 0;
    }
  }
  // A list grown by `push` has spare room, which `slice` sheds.
  if (ips) pod.ips = ips.length > 1 ? ips.slice() : ips;
}
