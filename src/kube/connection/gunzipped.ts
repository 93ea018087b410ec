import { finished } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import type { TransportResponse } from '../transport.ts';
import { DecodeError } from '../wire/decode-error.ts';

/** Each chunk is a trip to another thread. */
const CHUNK_BYTES = 256 << 10;

/** The response with its body inflated as it arrives, if the server compressed it. */
export function gunzipped(response: TransportResponse, signal: AbortSignal | undefined): TransportResponse {
  const { status, headers } = response;
  if (headers['content-encoding'] !== 'gzip') return response;
  const read: TransportResponse['read'] = async (onChunk) => {
    const gunzip = createGunzip({ chunkSize: CHUNK_BYTES });
    let failure: { error: unknown } | undefined;
    const fail = (error: unknown): void => {
      failure ??= { error };
      gunzip.destroy();
    };
    gunzip.on('error', (cause) => fail(new DecodeError(`corrupt gzip: ${cause.message}`, { cause })));
    gunzip.on('data', (chunk: Buffer) => {
      try {
        signal?.throwIfAborted();
        if (!failure) onChunk(chunk);
      } catch (error) {
        fail(error);
      }
    });
    const take = (chunk: Buffer): void => {
      if (failure) throw failure.error;
      gunzip.write(chunk);
    };
    const receiving = response.read(take).then(() => void gunzip.end(), fail);
    await finished(gunzip).then(() => receiving, fail);
    if (failure) throw failure.error;
  };
  return { status, headers, read };
}
