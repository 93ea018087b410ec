import type { Kind } from '../kind.ts';

export const PROTOBUF = 'application/vnd.kubernetes.protobuf';
export const JSON_TYPE = 'application/json';

const PARTIAL = ';as=PartialObjectMetadata;g=meta.k8s.io;v=v1';
const EITHER = `${PROTOBUF},${JSON_TYPE}`;
const JSON_METADATA = `${JSON_TYPE}${PARTIAL},${JSON_TYPE}`;
const EITHER_METADATA = `${PROTOBUF}${PARTIAL},${JSON_METADATA}`;

/** The Accept header for a kind: protobuf if it has a decoder, and always JSON to fall back on. */
export function acceptFor(kind: Kind, part: 'object' | 'metadata' = 'object'): string {
  if (part === 'metadata') return kind.fromProtobuf ? EITHER_METADATA : JSON_METADATA;
  return kind.fromProtobuf ? EITHER : JSON_TYPE;
}
