import { ApiError } from './api-error.ts';

const MAX_RESENDS = 10;
const MAX_WAIT_MS = 120_000;
const DEFAULT_WAIT_MS = 1000;

/**
 * Whether this process's reads wait for a busy server. Only a command that reads once and answers sets `onWait`. A
 * runtime has retries of its own, and must not hold a worker or the Lease while it waits.
 */
export const readPatience: { onWait?: (error: ApiError, ms: number) => void } = {};

/** How long to wait before a refused read is sent again, given the waits so far; undefined to give up. */
export function nextWaitMs(error: unknown, waits: readonly number[]): number | undefined {
  if (!(error instanceof ApiError) || waits.length >= MAX_RESENDS) return undefined;
  const { status, retryAfterMs } = error;
  const ms = status === 429 ? (retryAfterMs ?? DEFAULT_WAIT_MS) : status >= 500 ? retryAfterMs : undefined;
  return ms !== undefined && waits.reduce((sum, wait) => sum + wait, ms) <= MAX_WAIT_MS ? ms : undefined;
}
