import type { Kind, View } from '../kind.ts';
import type { Draft } from '../wire/draft.ts';
import { intern } from '../wire/intern.ts';
import * as json from '../wire/json-fields.ts';
import { attributedMetadataFromJson } from '../wire/last-writers.ts';
import { METADATA } from '../wire/metadata.ts';
import type { ProtobufReader } from '../wire/protobuf-reader.ts';
import * as pb from '../wire/protobuf-types.ts';
import { type EndpointPort, portFromJson } from './endpoint-port.ts';
import { type ObjectReference, referenceFromJson, referenceFromProtobuf } from './object-reference.ts';

/** A whole legacy Endpoints object in wire form, less managedFields. Lists are never `null` or absent. */
export interface Endpoints extends View {
  readonly apiVersion: string;
  readonly kind: string;
  readonly subsets: readonly EndpointSubset[];
}

export interface EndpointSubset {
  readonly addresses: readonly EndpointAddress[];
  readonly notReadyAddresses: readonly EndpointAddress[];
  readonly ports: readonly EndpointPort[];
}

export interface EndpointAddress {
  readonly ip: string;
  /** Absent when empty. */
  readonly hostname?: string;
  readonly nodeName?: string;
  readonly targetRef?: ObjectReference;
}

// Each write comes back through the watch, so its addresses are read straight into views.
const ADDRESSES = pb.listOf({ ...pb.message({}), read: (reader) => addressFromProtobuf(reader.message()) });
const PORT = pb.message({
  name: [1, pb.text],
  port: [2, pb.integer],
  protocol: [3, pb.text],
  appProtocol: [4, pb.text],
});
const SUBSET = pb.message({
  addresses: [1, ADDRESSES],
  notReadyAddresses: [2, ADDRESSES],
  ports: [3, pb.listOf(PORT)],
});
const ENDPOINTS = pb.message({ metadata: [1, METADATA], subsets: [2, pb.listOf(SUBSET)] });

export const endpointsKind: Kind<Endpoints> = {
  apiVersion: 'v1',
  kind: 'Endpoints',
  plural: 'endpoints',
  namespaced: true,
  storedAsSent: true,
  fromJson: (object) => endpointsOf(json.fields(object, 'an Endpoints object'), addressFromJson),
  fromProtobuf: (...span) => endpointsOf(ENDPOINTS.decode(...span), (view) => view as object as EndpointAddress),
};

function endpointsOf(object: json.Fields, addressOf: (fields: json.Fields) => EndpointAddress): Endpoints {
  const subsets = json.objects(object.subsets, 'subsets', (subset) => ({
    addresses: json.objects(subset.addresses, 'addresses', addressOf),
    notReadyAddresses: json.objects(subset.notReadyAddresses, 'notReadyAddresses', addressOf),
    ports: json.objects(subset.ports, 'ports', portFromJson),
  }));
  return { apiVersion: 'v1', kind: 'Endpoints', metadata: attributedMetadataFromJson(object.metadata), subsets };
}

function addressFromJson({ ip, hostname, nodeName, targetRef }: json.Fields): EndpointAddress {
  const address: Draft<EndpointAddress> = { ip: json.text(ip, 'ip') };
  if (!json.isAbsent(targetRef)) address.targetRef = referenceFromJson(targetRef);
  if (hostname) address.hostname = json.text(hostname, 'hostname');
  if (!json.isAbsent(nodeName)) address.nodeName = intern(json.text(nodeName, 'nodeName'));
  return address;
}

function addressFromProtobuf(reader: ProtobufReader): EndpointAddress {
  const address: Draft<EndpointAddress> = { ip: '' };
  while (reader.next()) {
    if (reader.field === 1) address.ip = reader.text();
    else if (reader.field === 2) address.targetRef = referenceFromProtobuf(reader.message());
    else if (reader.field === 3 && !reader.is('')) address.hostname = reader.text();
    else if (reader.field === 4) address.nodeName = intern(reader.text());
  }
  return address;
}
