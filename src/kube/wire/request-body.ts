import type { Kind, Manifest } from '../kind.ts';
import type { TransportRequest } from '../transport.ts';
import { JSON_TYPE, PROTOBUF } from './accept.ts';

/** A manifest in protobuf if the kind and the server both have it, which halves a slice's bytes; else in JSON. */
export function requestBody(
  kind: Kind,
  manifest: Manifest,
  serverHasProtobuf: boolean,
): Pick<TransportRequest, 'contentType' | 'body'> {
  try {
    if (serverHasProtobuf && kind.toProtobuf) return { contentType: PROTOBUF, body: kind.toProtobuf(manifest) };
  } catch (error) {
    // A manifest with an unknown or mistyped field goes as JSON, for the server to say what is wrong with it.
    if (!(error instanceof TypeError)) throw error;
  }
  return { contentType: JSON_TYPE, body: JSON.stringify(manifest) };
}
