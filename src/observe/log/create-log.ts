import { type Logger, pino } from 'pino';
import { formatLine } from './format-line.ts';
import { lossyOutput } from './lossy-output.ts';

export type Log = Logger;

export interface LogOptions {
  readonly level: 'debug' | 'info' | 'warn' | 'error';
  /** `auto` is text on a terminal, and JSON elsewhere. */
  readonly format: 'auto' | 'json' | 'text';
}

export interface LogSink {
  readonly isTerminal: boolean;
  write(line: string): void;
  /** The listener hears how many lines were dropped, once lines get through again. */
  onLoss?(listener: (lines: number) => void): void;
}

export function createLog({ level, format }: LogOptions, sink: LogSink = standardError()): Log {
  const colour = sink.isTerminal && !process.env.NO_COLOR && process.env.TERM !== 'dumb';
  const asText = format === 'text' || (format === 'auto' && sink.isTerminal);
  const log = pino(
    {
      level,
      base: undefined,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (name) => ({ level: name }) },
    },
    { write: (line) => sink.write(asText ? `${formatLine(JSON.parse(line), colour)}\n` : line) },
  );
  // At any level, or the gap would pass for a quiet time.
  sink.onLoss?.((lines) =>
    log.child({}, { level: 'warn' }).warn({ lines }, "dropped lines while the log's reader was behind"),
  );
  return log;
}

function standardError(): LogSink {
  const { onLoss } = lossyOutput(process.stderr);
  return { isTerminal: process.stderr.isTTY, write: (line) => void process.stderr.write(line), onLoss };
}
