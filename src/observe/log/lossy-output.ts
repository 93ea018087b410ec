import type { Writable } from 'node:stream';

const MAX_UNREAD_BYTES = 2 ** 22;
/** What a waiting write costs besides its text. */
const ENTRY_BYTES = 128;

export interface LossyOutput {
  /** Lines, since the start. */
  readonly dropped: number;
  /** The listener hears how many lines were dropped, once the reader has caught up. */
  readonly onLoss: (listener: (lines: number) => void) => void;
}

type Done = (error?: Error | null) => void;
/** Terminals and pipes have a handle; files do not. */
type Output = Writable & { _handle?: { setBlocking?(isBlocking: boolean): void } };

const outputs = new WeakMap<Writable, LossyOutput>();

/** 0 for a stream that is not lossy. */
export function droppedLines(stream: Writable): number {
  return outputs.get(stream)?.dropped ?? 0;
}

/**
 * From now on, whoever writes to the stream, a full disk or a reader that has gone or stopped costs lines, and never
 * holds up the process. A reader that falls 4 MiB behind gets nothing more until it has caught up.
 */
export function lossyOutput(stream: Output): LossyOutput {
  const known = outputs.get(stream);
  if (known) return known;
  const write = stream.write.bind(stream);
  let unread = 0;
  let untold = 0;
  let tell: ((lines: number) => void) | undefined;
  const output = { dropped: 0, onLoss: (listener: typeof tell) => void (tell = listener) };

  stream.on('error', () => {});
  stream.write = (chunk: string | Uint8Array, second?: BufferEncoding | Done, third?: Done): boolean => {
    const [encoding, done] = typeof second === 'function' ? [undefined, second] : [second, third];
    // A reader that keeps up has taken everything by now, though the callbacks are still to come.
    if (chunk.length > 0 && stream.writableLength > 0 && (untold > 0 || unread >= MAX_UNREAD_BYTES)) {
      const lines = Math.max(1, chunk.toString().split('\n').length - 1);
      untold += lines;
      output.dropped += lines;
      if (done) process.nextTick(done);
      return true;
    }
    // Node makes a terminal blocking, and has no public way to undo that. A child process that inherits the stream
    // makes it blocking again, even a pipe; hence before each write.
    stream._handle?.setBlocking?.(false);
    const cost = chunk.length + ENTRY_BYTES;
    write(chunk, encoding ?? 'utf8', (error) => {
      unread -= cost;
      done?.(error);
      if (unread > 0 || untold === 0) return;
      const lines = untold;
      untold = 0;
      tell?.(lines);
    });
    unread += cost;
    return true;
  };
  outputs.set(stream, output);
  return output;
}
