import type { TransportResponse } from '../transport.ts';
import { PROTOBUF } from './accept.ts';
import type { Codec } from './codec.ts';
import { jsonCodec } from './json-codec.ts';
import { protobufCodec } from './protobuf-codec.ts';

/** The codec for what the server chose to send, whatever was asked for. */
export function codecOf({ headers }: TransportResponse): Codec {
  return String(headers['content-type']).startsWith(PROTOBUF) ? protobufCodec : jsonCodec;
}
