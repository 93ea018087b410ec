import { BoundedCache } from '../bounded-cache.ts';
import type { Kind, View } from '../kind.ts';
import type { Draft } from '../wire/draft.ts';
import { echoedListOf } from '../wire/echoed-list.ts';
import { intern } from '../wire/intern.ts';
import * as json from '../wire/json-fields.ts';
import { attributedMetadataFromJson } from '../wire/last-writers.ts';
import { METADATA, NO_METADATA } from '../wire/metadata.ts';
import { attributedMetadataFromProtobuf } from '../wire/protobuf-metadata.ts';
import { ProtobufReader } from '../wire/protobuf-reader.ts';
import * as pb from '../wire/protobuf-types.ts';
import { type EndpointPort, portFromJson } from './endpoint-port.ts';
import {
  type ObjectReference,
  REFERENCE_FIELDS,
  referenceFromJson,
  referenceFromProtobuf,
} from './object-reference.ts';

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

const ALWAYS_TEXT = { ...pb.text, unset: '' };
const REFERENCE = pb.message(Object.fromEntries(REFERENCE_FIELDS.map((name, at) => [name, [at + 1, ALWAYS_TEXT]])));
const NAMES = pb.listOf(pb.message({ name: [1, pb.text] }));
const HINTS = pb.message({ forZones: [1, NAMES], forNodes: [2, NAMES] });
const ENDPOINT = pb.message({
  addresses: [1, pb.listOf(pb.text)],
  conditions: [2, pb.message({ ready: [1, pb.flag], serving: [2, pb.flag], terminating: [3, pb.flag] })],
  hostname: [3, pb.text],
  targetRef: [4, REFERENCE],
  nodeName: [6, pb.text],
  zone: [7, pb.text],
  hints: [8, HINTS],
});
const PORT = pb.message({
  name: [1, pb.text],
  protocol: [2, pb.text],
  port: [3, pb.int32],
  appProtocol: [4, pb.text],
});
const ENDPOINTS = echoedListOf({ ...ENDPOINT, read: (reader) => endpointFromProtobuf(reader.message()) });
const SLICE = pb.message({
  metadata: [1, METADATA],
  endpoints: [2, ENDPOINTS],
  ports: [3, pb.listOf(PORT)],
  addressType: [4, pb.text],
});

export const endpointSliceKind: Kind<EndpointSlice> = {
  apiVersion: API_VERSION,
  kind: 'EndpointSlice',
  plural: 'endpointslices',
  namespaced: true,
  storedAsSent: true,
  toProtobuf: (slice) => pb.encodeObject(SLICE, slice),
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
    let [metadata, addressType, endpoints] = [NO_METADATA, '', [] as Endpoint[]];
    const ports: json.Fields[] = [];
    for (const reader = new ProtobufReader(bytes, start, end); reader.next(); ) {
      if (reader.field === 1) metadata = attributedMetadataFromProtobuf(reader.message());
      else if (reader.field === 2) endpoints = ENDPOINTS.read(reader, endpoints) as Endpoint[];
      else if (reader.field === 3) ports.push(PORT.read(reader) as json.Fields);
      else if (reader.field === 4) addressType = intern(reader.text());
    }
    const kind = 'EndpointSlice';
    return { apiVersion: API_VERSION, kind, metadata, addressType, endpoints, ports: ports.map(portFromJson) };
  },
};

type Conditions = Endpoint['conditions'];

const NO_ADDRESSES: readonly string[] = [];
const conditionSets: Conditions[] = [];
const hintSets = new BoundedCache<EndpointHints>(2 ** 18);

/** There are only 27 sets of conditions, so all endpoints share them. */
export function conditionsOf(ready?: boolean, serving?: boolean, terminating?: boolean): Conditions {
  return (conditionSets[9 * digit(ready) + 3 * digit(serving) + digit(terminating)] ??= {
    ...(ready !== undefined && { ready }),
    ...(serving !== undefined && { serving }),
    ...(terminating !== undefined && { terminating }),
  });
}

function digit(condition: boolean | undefined): number {
  return condition === undefined ? 2 : Number(condition);
}

function hintsFromJson(value: unknown): EndpointHints {
  const namesIn = (list: string): string[] =>
    json.objects(json.fields(value, 'hints')[list], `hints.${list}`, ({ name }) => json.text(name, "a hint's name"));
  return hintsFor(namesIn('forZones'), namesIn('forNodes'));
}

/** Equal hints mostly come out as one object, whether they are read or planned. */
export function hintsFor(zones: readonly string[], nodes: readonly string[]): EndpointHints {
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
  if (!json.isAbsent(fields.hints)) endpoint.hints = hintsFromJson(fields.hints);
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
    else if (reader.field === 8) endpoint.hints = hintsFromJson(HINTS.read(reader));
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
