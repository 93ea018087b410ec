import type { Write } from '../../kube/changeset.ts';

export interface FailedWrite {
  /** Undefined if a read before the writes failed. */
  readonly write?: Write;
  readonly error: Error;
}

/** What became of a plan. */
export interface Outcome {
  /**
   * `written`: nothing is left to try. `withheld`: the type only observes. `stale`: an object was not as the plan took
   * it to be. `throttled`: the server asked us to wait. `failed`: anything else. The last three are retried.
   */
  readonly result: 'written' | 'withheld' | 'stale' | 'throttled' | 'failed';
  readonly made: readonly Write[];
  readonly failures: readonly FailedWrite[];
}

export function needsRetry({ result }: Outcome): boolean {
  return result !== 'written' && result !== 'withheld';
}
