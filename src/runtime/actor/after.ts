import { isRecord } from '../../base/json.ts';

/** `then` for whatever `await` would wait for, without a detour through the event loop for a plain value. */
export function after<T>(value: unknown, next: (value: unknown) => T): T | Promise<T> {
  const thenable = isRecord(value) && typeof value.then === 'function';
  return thenable ? Promise.resolve(value).then(next) : next(value);
}
