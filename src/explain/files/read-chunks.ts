import { closeSync, openSync, readSync } from 'node:fs';
import { getBOMEncoding, TextDecoder } from '@exodus/bytes/encoding-lite.js';
import { InputError } from '../../base/input-error.ts';
import { type Source, unreadable } from './find-sources.ts';

const CHUNK_BYTES = 2 ** 20;
const ARCHIVE = /^(1f8b|504b0304|28b52ffd|fd377a58)/;
const UTF_32 = /^(fffe0000|0000feff)/;

/** A source's text, in any encoding that editors and shells write, without BOMs and with `\n` for every line end. */
export function* readChunks(source: Source, onBytes: (count: number) => void): Generator<string> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  let afterReturn = false;
  for (const bytes of readBytes(source)) {
    onBytes(bytes.length);
    if (!decoder) refuseOtherFormats(bytes, source.name);
    decoder ??= new TextDecoder(getBOMEncoding(bytes) ?? 'utf-8');
    const text = decoder.decode(bytes, { stream: true });
    yield (afterReturn && text.startsWith('\n') ? text.slice(1) : text)
      .replace(/\r\n?/g, '\n')
      .replaceAll('\ufeff', '');
    afterReturn = text.endsWith('\r');
  }
}

function refuseOtherFormats(start: Buffer, name: string): void {
  const magic = start.toString('hex', 0, 4);
  if (ARCHIVE.test(magic)) throw new InputError(`${name} is compressed; unpack it, or pipe its text to "-f -"`);
  if (UTF_32.test(magic)) throw new InputError(`${name} is UTF-32; save it as UTF-8`);
}

/** Every chunk but the last is full. Each is overwritten by the next. */
function* readBytes({ name, path }: Source): Generator<Buffer> {
  const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
  let descriptor = 0;
  try {
    if (path !== undefined) descriptor = openSync(path, 'r');
    for (let size = CHUNK_BYTES; size === CHUNK_BYTES; ) {
      size = fill(descriptor, buffer);
      if (size > 0) yield buffer.subarray(0, size);
    }
  } catch (error) {
    throw unreadable(name, error);
  } finally {
    if (descriptor !== 0) closeSync(descriptor);
  }
}

function fill(descriptor: number, buffer: Buffer): number {
  let size = 0;
  while (size < buffer.length) {
    try {
      const count = readSync(descriptor, buffer, size, buffer.length - size, null);
      if (count === 0) break;
      size += count;
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      // Windows reports the end of a pipe as an error.
      if (code === 'EOF') break;
      if (code !== 'EAGAIN') throw error;
      // Standard input may be non-blocking, and its writer slow.
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2);
    }
  }
  return size;
}
