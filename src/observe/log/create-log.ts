import { type Logger, pino } from 'pino';
import { formatLine } from './format-line.ts';

export type Log = Logger;

export interface LogOptions {
  readonly level: 'debug' | 'info' | 'warn' | 'error';
  /** `auto` is text on a terminal, and JSON elsewhere. */
  readonly format: 'auto' | 'json' | 'text';
}

const MAX_UNREAD_BYTES = 2 ** 22;

export interface LogSink {
  readonly isTerminal: boolean;
  write(line: string): void;
}

export function createLog({ level, format }: LogOptions, sink: LogSink = standardError()): Log {
  const colour = sink.isTerminal && !process.env.NO_COLOR && process.env.TERM !== 'dumb';
  const asText = format === 'text' || (format === 'auto' && sink.isTerminal);
  return pino(
    {
      level,
      base: undefined,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (name) => ({ level: name }) },
    },
    { write: (line) => sink.write(asText ? `${formatLine(JSON.parse(line), colour)}\n` : line) },
  );
}

function standardError(): LogSink {
  // A full disk, or a reader that has gone or lags, costs lines and never stops the controller.
  process.stderr.on('error', () => {});
  return {
    isTerminal: process.stderr.isTTY,
    write(line) {
      if (process.stderr.writableLength < MAX_UNREAD_BYTES) process.stderr.write(line);
    },
  };
}
