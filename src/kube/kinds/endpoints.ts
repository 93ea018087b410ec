import type { Kind, View } from '../kind.ts';
import type { Draft } from '../wire/draft.ts';
import { intern } from '../wire/intern.ts';
import * as json from '../wire/json-fields.ts';
import { attributedMetadataFromJson, attributedMetadataFromProtobuf, NO_METADATA } from '../wire/metadata.ts';
import { ProtobufReader } from '../wire/protobuf-reader.ts';
import { type EndpointPort, portFromJson, portFromProtobuf } from './endpoint-port.ts';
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

export const endpointsKind: Kind<Endpoints> = {
  apiVersion: 'v1',
  kind: 'Endpoints',
  plural: 'endpoints',
  namespaced: true,
  storedAsSent: true,
  fromJson(object) {
    const { metadata, subsets } = json.fields(object, 'an Endpoints object');
    return {
      apiVersion: 'v1',
      kind: 'Endpoints',
      metadata: attributedMetadataFromJson(metadata),
      subsets: json.objects(subsets, 'subsets', subsetFromJson),
    };
  },
  fromProtobuf(bytes, start, end) {
    let metadata = NO_METADATA;
    const subsets: EndpointSubset[] = [];
    for (const reader = new ProtobufReader(bytes, start, end); reader.next(); ) {
      if (reader.field === 1) metadata = attributedMetadataFromProtobuf(reader.message());
      else if (reader.field === 2) subsets.push(subsetFromProtobuf(reader.message()));
    }
    return { apiVersion: 'v1', kind: 'Endpoints', metadata, subsets: subsets.slice() };
  },
};

function subsetFromJson(subset: json.Fields): EndpointSubset {
  return {
    addresses: json.objects(subset.addresses, 'addresses', addressFromJson),
    notReadyAddresses: json.objects(subset.notReadyAddresses, 'notReadyAddresses', addressFromJson),
    ports: json.objects(subset.ports, 'ports', portFromJson),
  };
}

function addressFromJson({ ip, hostname, nodeName, targetRef }: json.Fields): EndpointAddress {
  const address: Draft<EndpointAddress> = { ip: json.text(ip, 'ip') };
  if (!json.isAbsent(targetRef)) address.targetRef = referenceFromJson(targetRef);
  if (hostname) address.hostname = json.text(hostname, 'hostname');
  if (!json.isAbsent(nodeName)) address.nodeName = intern(json.text(nodeName, 'nodeName'));
  return address;
}

function subsetFromProtobuf(reader: ProtobufReader): EndpointSubset {
  const ready: EndpointAddress[] = [];
  const notReady: EndpointAddress[] = [];
  const ports: EndpointPort[] = [];
  while (reader.next()) {
    if (reader.field === 1) ready.push(addressFromProtobuf(reader.message()));
    else if (reader.field === 2) notReady.push(addressFromProtobuf(reader.message()));
    else if (reader.field === 3) ports.push(portFromProtobuf(reader.message(), { port: 2, protocol: 3 }));
  }
  return { addresses: ready.slice(), notReadyAddresses: notReady.slice(), ports: ports.slice() };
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
