import type { Kind, Manifest } from '../kind.ts';
import type { TransportResponse } from '../transport.ts';
import type { Codec } from './codec.ts';
import { jsonCodec } from './json-codec.ts';
import { protobufCodec } from './protobuf-codec.ts';

const PROTOBUF = 'application/vnd.kubernetes.protobuf';
export const JSON_TYPE = 'application/json';

const PARTIAL = ';as=PartialObjectMetadata;g=meta.k8s.io;v=v1';
const EITHER = `${PROTOBUF},${JSON_TYPE}`;
const JSON_METADATA = `${JSON_TYPE}${PARTIAL},${JSON_TYPE}`;
const JSON_METADATA_LIST = `${JSON_TYPE};as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,${JSON_TYPE}`;
const EITHER_METADATA = `${PROTOBUF}${PARTIAL},${JSON_METADATA}`;

/** The Accept header for a kind: protobuf if it has a decoder, and always JSON to fall back on. */
export function acceptFor(kind: Kind, part: 'object' | 'list' | 'metadata' = 'object'): string {
  if (kind.metadataOnly) return part === 'list' ? JSON_METADATA_LIST : JSON_METADATA;
  if (part === 'metadata') return kind.fromProtobuf ? EITHER_METADATA : JSON_METADATA;
  return kind.fromProtobuf ? EITHER : JSON_TYPE;
}

/** The codec for what the server chose to send, whatever was asked for. */
export function codecOf({ headers }: TransportResponse): Codec {
  return String(headers['content-type']).startsWith(PROTOBUF) ? protobufCodec : jsonCodec;
}

/** A manifest in protobuf if the kind and the server both have it, which halves a slice's bytes; else in JSON. */
export function requestBody(
  kind: Kind,
  manifest: Manifest,
  protobuf: boolean,
): { contentType: string; body: string | Buffer } {
  try {
    if (protobuf && kind.toProtobuf) return { contentType: PROTOBUF, body: kind.toProtobuf(manifest) };
  } catch (error) {
    // A manifest with an unknown or mistyped field goes as JSON, for the server to say what is wrong with it.
    if (!(error instanceof TypeError)) throw error;
  }
  return { contentType: JSON_TYPE, body: JSON.stringify(manifest) };
}
