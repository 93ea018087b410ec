import { isDeepStrictEqual } from 'node:util';
import type { Kind, Labels, View } from '../kind.ts';
import type { Draft } from '../wire/draft.ts';
import { intern } from '../wire/intern.ts';
import * as json from '../wire/json-fields.ts';
import { labelsOf } from '../wire/labels.ts';
import { fullMetadataFromJson, METADATA } from '../wire/metadata.ts';
import * as pb from '../wire/protobuf-types.ts';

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

const INT_OR_STRING = pb.message({ isString: [1, pb.flag], number: [2, pb.integer], text: [3, pb.text] });
const TARGET: pb.Type = {
  ...INT_OR_STRING,
  read(reader) {
    const { isString, number, text } = INT_OR_STRING.read(reader) as json.Fields;
    return isString ? text : number;
  },
};
const PORT = pb.message({
  name: [1, pb.text],
  protocol: [2, pb.text],
  port: [3, pb.integer],
  targetPort: [4, TARGET],
  appProtocol: [6, pb.text],
});
const SPEC = pb.message({
  ports: [1, pb.listOf(PORT)],
  selector: [2, pb.mapOf(pb.text)],
  clusterIP: [3, pb.text],
  type: [4, pb.text],
  publishNotReadyAddresses: [13, pb.flag],
  ipFamilies: [19, pb.listOf(pb.text)],
  trafficDistribution: [23, pb.text],
});
const SERVICE = pb.message({ metadata: [1, METADATA], spec: [2, SPEC] });

export const serviceKind: Kind<Service> = {
  apiVersion: 'v1',
  kind: 'Service',
  plural: 'services',
  namespaced: true,
  fromJson,
  fromProtobuf: (...span) => fromJson(SERVICE.decode(...span)),
  same: (a, b) =>
    isDeepStrictEqual(a.spec, b.spec) &&
    isDeepStrictEqual(a.metadata, { ...b.metadata, resourceVersion: a.metadata.resourceVersion }),
};

function fromJson(object: unknown): Service {
  const service = json.fields(object, 'a Service');
  return { metadata: fullMetadataFromJson(service.metadata), spec: specFromJson(json.fields(service.spec, 'spec')) };
}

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
