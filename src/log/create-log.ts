import { type Logger, pino } from 'pino';

export const LOG_LEVELS = ['debug', 'info', 'warn', 'error'] as const;
export type Log = Logger;

export function createLog({ level }: { level: string }): Log {
  return pino({ level }, process.stderr);
}
