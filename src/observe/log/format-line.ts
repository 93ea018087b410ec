import { printable } from '../../base/printable.ts';

export interface LogRecord {
  readonly time: string;
  readonly level: string;
  readonly msg?: string;
  readonly stack?: string;
  readonly [field: string]: unknown;
}

const DIM = 2;
const LEVEL_COLOURS: Readonly<Record<string, number>> = { debug: DIM, info: 32, warn: 33, error: 31 };

/** A log record for a person: local time, level, message and `key=value` fields, then a stack's frames if it has one. */
export function formatLine({ time, level, msg = '', stack = '', ...fields }: LogRecord, colour: boolean): string {
  const paint = (code: number, text: string): string => (colour ? `\x1b[${code}m${text}\x1b[0m` : text);
  const words = [
    paint(DIM, new Date(time).toTimeString().slice(0, 8)),
    paint(LEVEL_COLOURS[level] ?? 0, level.toUpperCase().padEnd(5)),
    printable(msg),
    ...Object.entries(fields).map(([key, value]) => paint(DIM, `${printable(key)}=`) + printable(show(value))),
  ];
  const frames = stack.split('\n').filter((line) => /^\s+at /.test(line));
  return [words.join(' '), ...frames.map((frame) => paint(DIM, printable(frame)))].join('\n');
}

function show(value: unknown): string {
  return typeof value === 'string' && /^[^\s"=]+$/.test(value) ? value : JSON.stringify(value);
}
