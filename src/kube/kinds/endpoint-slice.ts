import { BoundedCache } from '../bounded-cache.ts';
import type { Kind, Manifest, View } from '../kind.ts';
import type { Draft } from '../wire/draft.ts';
import { encodeObject, writeMetadata } from '../wire/encode-object.ts';
import { intern } from '../wire/intern.ts';
import * as json from '../wire/json-fields.ts';
import { attributedMetadataFromJson, attributedMetadataFromProtobuf, NO_METADATA } from '../wire/metadata.ts';
import { ProtobufReader } from '../wire/protobuf-reader.ts';
import type { ProtobufWriter } from '../wire/protobuf-writer.ts';
import { type EndpointPort, portFromJson, portFromProtobuf } from './endpoint-port.ts';
import { type ObjectReference, referenceFromJson, referenceFromProtobuf } from './object-reference.ts';

/** A whole slice in wire form, less managedFields. Lists are never `null`. */
export interface EndpointSlice extends View {
  readonly apiVersion: string;
  readonly kind: string;
  readonly addressType: string;
  readonly endpoints: readonly Endpoint[];
  readonly ports: readonly EndpointPort[];
}

export interface Endpoint {
  readonly addresses: readonly string[];
  /** An unset condition differs from a false one. */
  readonly conditions: { readonly ready?: boolean; readonly serving?: boolean; readonly terminating?: boolean };
  readonly hostname?: string;
  readonly targetRef?: ObjectReference;
  readonly nodeName?: string;
  readonly zone?: string;
  readonly hints?: EndpointHints;
}

/** Empty lists are absent. */
export interface EndpointHints {
  readonly forZones?: readonly { readonly name: string }[];
  readonly forNodes?: readonly { readonly name: string }[];
}

export type { EndpointPort };

const API_VERSION = 'discovery.k8s.io/v1';

export const endpointSliceKind: Kind<EndpointSlice> = {
  apiVersion: API_VERSION,
  kind: 'EndpointSlice',
  plural: 'endpointslices',
  namespaced: true,
  storedAsSent: true,
  toProtobuf: encodeEndpointSlice,
  fromJson(object) {
    const slice = json.fields(object, 'an EndpointSlice');
    return {
      apiVersion: API_VERSION,
      kind: 'EndpointSlice',
      metadata: attributedMetadataFromJson(slice.metadata),
      addressType: intern(json.text(slice.addressType, 'addressType')),
      endpoints: json.objects(slice.endpoints, 'endpoints', endpointFromJson),
      ports: json.objects(slice.ports, 'ports', portFromJson),
    };
  },
  fromProtobuf(bytes, start, end) {
    let metadata = NO_METADATA;
    let addressType = '';
    const endpoints: Endpoint[] = [];
    const ports: EndpointPort[] = [];
    for (const reader = new ProtobufReader(bytes, start, end); reader.next(); ) {
      if (reader.field === 1) metadata = attributedMetadataFromProtobuf(reader.message());
      else if (reader.field === 2) endpoints.push(endpointFromProtobuf(reader.message()));
      else if (reader.field === 3) ports.push(portFromProtobuf(reader.message(), { protocol: 2, port: 3 }));
      else if (reader.field === 4) addressType = intern(reader.text());
    }
    return {
      apiVersion: API_VERSION,
      kind: 'EndpointSlice',
      metadata,
      addressType,
      endpoints: endpoints.slice(),
      ports: ports.slice(),
    };
  },
};

type Conditions = Endpoint['conditions'];

const NO_ADDRESSES: readonly string[] = [];
const conditionSets: Conditions[] = [];
const hintSets = new BoundedCache<EndpointHints>(2 ** 18);

/** There are only 27 sets of conditions, so all endpoints share them. */
function conditionsOf(ready?: boolean, serving?: boolean, terminating?: boolean): Conditions {
  return (conditionSets[9 * digit(ready) + 3 * digit(serving) + digit(terminating)] ??= {
    ...(ready !== undefined && { ready }),
    ...(serving !== undefined && { serving }),
    ...(terminating !== undefined && { terminating }),
  });
}

function digit(condition: boolean | undefined): number {
  return condition === undefined ? 2 : Number(condition);
}

function hintsOf(zones: readonly string[], nodes: readonly string[]): EndpointHints {
  const key = JSON.stringify([zones, nodes]);
  return (
    hintSets.get(key) ??
    hintSets.add(key, {
      ...(zones.length > 0 && { forZones: zones.map((name) => ({ name })) }),
      ...(nodes.length > 0 && { forNodes: nodes.map((name) => ({ name })) }),
    })
  );
}

function endpointFromJson(fields: json.Fields): Endpoint {
  const { ready, serving, terminating } = json.fields(fields.conditions, 'conditions');
  const endpoint: Draft<Endpoint> = {
    addresses: json.texts(fields.addresses, 'addresses'),
    conditions: conditionsOf(
      json.flag(ready, 'conditions.ready'),
      json.flag(serving, 'conditions.serving'),
      json.flag(terminating, 'conditions.terminating'),
    ),
  };
  if (!json.isAbsent(fields.hostname)) endpoint.hostname = json.text(fields.hostname, 'hostname');
  if (!json.isAbsent(fields.targetRef)) endpoint.targetRef = referenceFromJson(fields.targetRef);
  if (!json.isAbsent(fields.nodeName)) endpoint.nodeName = intern(json.text(fields.nodeName, 'nodeName'));
  if (!json.isAbsent(fields.zone)) endpoint.zone = intern(json.text(fields.zone, 'zone'));
  if (!json.isAbsent(fields.hints)) {
    const { forZones, forNodes } = json.fields(fields.hints, 'hints');
    const nameOf = ({ name }: json.Fields): string => json.text(name, "a hint's name");
    endpoint.hints = hintsOf(
      json.objects(forZones, 'hints.forZones', nameOf),
      json.objects(forNodes, 'hints.forNodes', nameOf),
    );
  }
  return endpoint;
}

function endpointFromProtobuf(reader: ProtobufReader): Endpoint {
  const endpoint: Draft<Endpoint> = { addresses: NO_ADDRESSES, conditions: conditionsOf() };
  let addresses: string[] | undefined;
  while (reader.next()) {
    if (reader.field === 1) {
      if (addresses) addresses.push(reader.text());
      else endpoint.addresses = addresses = [reader.text()];
    } else if (reader.field === 2) endpoint.conditions = conditionsFromProtobuf(reader.message());
    else if (reader.field === 3) endpoint.hostname = reader.text();
    else if (reader.field === 4) endpoint.targetRef = referenceFromProtobuf(reader.message());
    else if (reader.field === 6) endpoint.nodeName = intern(reader.text());
    else if (reader.field === 7) endpoint.zone = intern(reader.text());
    else if (reader.field === 8) endpoint.hints = hintsFromProtobuf(reader.message());
  }
  return endpoint;
}

function conditionsFromProtobuf(reader: ProtobufReader): Conditions {
  let ready: boolean | undefined;
  let serving: boolean | undefined;
  let terminating: boolean | undefined;
  while (reader.next()) {
    if (reader.field === 1) ready = reader.flag();
    else if (reader.field === 2) serving = reader.flag();
    else if (reader.field === 3) terminating = reader.flag();
  }
  return conditionsOf(ready, serving, terminating);
}

function hintsFromProtobuf(reader: ProtobufReader): EndpointHints {
  const zones: string[] = [];
  const nodes: string[] = [];
  while (reader.next()) {
    if (reader.field === 1) zones.push(reader.wrappedText());
    else if (reader.field === 2) nodes.push(reader.wrappedText());
  }
  return hintsOf(zones, nodes);
}

/** The slice as a request body in protobuf. It has every field that a view has, and no other. */
function encodeEndpointSlice(manifest: Manifest): Buffer {
  return encodeObject(manifest as EndpointSlice, (slice, writer) => {
    writer.message(1, writeMetadata, slice.metadata);
    for (const endpoint of slice.endpoints) writer.message(2, writeEndpoint, endpoint);
    for (const port of slice.ports) writer.message(3, writePort, port);
    writer.text(4, slice.addressType);
  });
}

function writeEndpoint(endpoint: Endpoint, writer: ProtobufWriter): void {
  writer.texts(1, endpoint.addresses);
  writer.message(2, writeConditions, endpoint.conditions);
  writer.text(3, endpoint.hostname);
  writer.message(4, writeReference, endpoint.targetRef);
  writer.text(6, endpoint.nodeName);
  writer.text(7, endpoint.zone);
  writer.message(8, writeHints, endpoint.hints);
}

function writeConditions({ ready, serving, terminating }: Endpoint['conditions'], writer: ProtobufWriter): void {
  writer.flag(1, ready);
  writer.flag(2, serving);
  writer.flag(3, terminating);
}

function writeReference(reference: ObjectReference, writer: ProtobufWriter): void {
  writer.text(1, reference.kind);
  writer.text(2, reference.namespace);
  writer.text(3, reference.name);
  writer.text(4, reference.uid);
  writer.text(5, reference.apiVersion);
  writer.text(6, reference.resourceVersion);
  writer.text(7, reference.fieldPath);
}

function writeHints({ forZones = [], forNodes = [] }: EndpointHints, writer: ProtobufWriter): void {
  const writeName = ({ name }: { readonly name: string }): void => writer.text(1, name);
  for (const zone of forZones) writer.message(1, writeName, zone);
  for (const node of forNodes) writer.message(2, writeName, node);
}

function writePort({ name, protocol, port, appProtocol }: EndpointPort, writer: ProtobufWriter): void {
  if (port !== undefined && port !== (port | 0)) throw new TypeError('a port is not a 32-bit integer');
  writer.text(1, name);
  writer.text(2, protocol);
  writer.integer(3, port);
  writer.text(4, appProtocol);
}
