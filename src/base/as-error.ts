import { inspect, types } from 'node:util';

/** An Error with a message and a stack that can be read, whatever was thrown. It never throws itself. */
export function asError(thrown: unknown): Error {
  try {
    const isError = thrown instanceof Error || types.isNativeError(thrown);
    if (isError && typeof thrown.message === 'string' && typeof (thrown.stack ?? '') === 'string') return thrown;
    return new Error(typeof thrown === 'string' ? thrown : inspect(thrown, { breakLength: Infinity }));
  } catch {
    return new Error('a value that cannot be shown');
  }
}
