import { isDeepStrictEqual } from 'node:util';
import type { Kind, Labels, View } from '../kind.ts';
import type { Draft } from '../wire/draft.ts';
import { intern } from '../wire/intern.ts';
import * as json from '../wire/json-fields.ts';
import { labelsOf } from '../wire/labels.ts';
import { fullMetadataFromJson, fullMetadataFromProtobuf, NO_METADATA } from '../wire/metadata.ts';
import { ProtobufReader } from '../wire/protobuf-reader.ts';

/** A Service without its status. Its metadata has every field that `Metadata` names. */
export interface Service extends View {
  readonly spec: {
    readonly type: string;
    /** Absent when the Service has none, or an empty one. */
    readonly selector?: Labels;
    /** `None` for a headless Service; empty if unset. */
    readonly clusterIP: string;
    readonly ipFamilies: readonly string[];
    readonly ports: readonly ServicePort[];
    readonly publishNotReadyAddresses: boolean;
    readonly trafficDistribution?: string;
  };
}

export interface ServicePort {
  /** May be empty. */
  readonly name: string;
  readonly protocol: string;
  readonly port: number;
  /** `port` when unset. */
  readonly targetPort: number | string;
  readonly appProtocol?: string;
}

export const serviceKind: Kind<Service> = {
  apiVersion: 'v1',
  kind: 'Service',
  plural: 'services',
  namespaced: true,
  fromJson(object) {
    const service = json.fields(object, 'a Service');
    return { metadata: fullMetadataFromJson(service.metadata), spec: specFromJson(json.fields(service.spec, 'spec')) };
  },
  fromProtobuf(bytes, start, end) {
    let metadata = NO_METADATA;
    let spec: json.Fields = {};
    for (const reader = new ProtobufReader(bytes, start, end); reader.next(); ) {
      if (reader.field === 1) metadata = fullMetadataFromProtobuf(reader.message());
      else if (reader.field === 2) spec = wireSpec(reader.message());
    }
    return { metadata, spec: specFromJson(spec) };
  },
  same: (a, b) =>
    isDeepStrictEqual(a.spec, b.spec) &&
    isDeepStrictEqual(a.metadata, { ...b.metadata, resourceVersion: a.metadata.resourceVersion }),
};

function specFromJson(fields: json.Fields): Service['spec'] {
  const spec: Draft<Service['spec']> = {
    type: intern(json.text(fields.type, 'spec.type') || 'ClusterIP'),
    clusterIP: json.text(fields.clusterIP, 'spec.clusterIP'),
    ipFamilies: json.texts(fields.ipFamilies, 'spec.ipFamilies').map(intern),
    ports: json.objects(fields.ports, 'spec.ports', portFromJson),
    publishNotReadyAddresses: json.flag(fields.publishNotReadyAddresses, 'spec.publishNotReadyAddresses') ?? false,
  };
  const selector = json.entries(fields.selector, 'spec.selector');
  const distribution = json.optionalText(fields.trafficDistribution, 'spec.trafficDistribution');
  if (selector.length > 0) spec.selector = labelsOf(selector);
  if (distribution !== undefined) spec.trafficDistribution = intern(distribution);
  return spec;
}

function portFromJson(fields: json.Fields): ServicePort {
  const number = json.integer(fields.port, 'spec.ports[].port') ?? 0;
  const target = fields.targetPort;
  const port: Draft<ServicePort> = {
    name: intern(json.text(fields.name, 'spec.ports[].name')),
    protocol: intern(json.text(fields.protocol, 'spec.ports[].protocol') || 'TCP'),
    port: number,
    targetPort:
      (typeof target === 'string' ? intern(target) : json.integer(target, 'spec.ports[].targetPort')) || number,
  };
  const appProtocol = json.optionalText(fields.appProtocol, 'spec.ports[].appProtocol');
  if (appProtocol !== undefined) port.appProtocol = intern(appProtocol);
  return port;
}

/** The needed fields as JSON would have them. Services are few, so their defaults are applied in one place only. */
function wireSpec(reader: ProtobufReader): json.Fields {
  const ports: json.Fields[] = [];
  const selector: [string, string][] = [];
  const ipFamilies: string[] = [];
  const spec: Draft<json.Fields> = { ports, ipFamilies };
  while (reader.next()) {
    if (reader.field === 1) ports.push(wirePort(reader.message()));
    else if (reader.field === 2) selector.push(reader.entry());
    else if (reader.field === 3) spec.clusterIP = reader.text();
    else if (reader.field === 4) spec.type = reader.text();
    else if (reader.field === 13) spec.publishNotReadyAddresses = reader.flag();
    else if (reader.field === 19) ipFamilies.push(reader.text());
    else if (reader.field === 23) spec.trafficDistribution = reader.text();
  }
  spec.selector = Object.fromEntries(selector);
  return spec;
}

function wirePort(reader: ProtobufReader): json.Fields {
  const port: Draft<json.Fields> = {};
  while (reader.next()) {
    if (reader.field === 1) port.name = reader.text();
    else if (reader.field === 2) port.protocol = reader.text();
    else if (reader.field === 3) port.port = reader.integer();
    else if (reader.field === 4) port.targetPort = intOrString(reader.message());
    else if (reader.field === 6) port.appProtocol = reader.text();
  }
  return port;
}

function intOrString(reader: ProtobufReader): number | string {
  let isString = false;
  let number = 0;
  let text = '';
  while (reader.next()) {
    if (reader.field === 1) isString = reader.flag();
    else if (reader.field === 2) number = reader.integer();
    else if (reader.field === 3) text = reader.text();
  }
  return isString ? text : number;
}
