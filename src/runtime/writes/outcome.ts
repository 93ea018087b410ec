import type { Write, WriteSequence } from '../../kube/changeset.ts';
import { ApiError } from '../../kube/api-error.ts';
import type { Manifest, View } from '../../kube/kind.ts';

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

export interface Verdict {
  readonly result: Outcome['result'];
  /** The server may have changed, or is not as we thought: read it before the next plan. */
  readonly doubt: boolean;
  /** What still makes sense: the sequence's other writes, those with another verb, the next sequence, or nothing. */
  readonly goOn: 'write' | 'otherVerbs' | 'sequence' | 'nothing';
}

/** The reason of a 404 for the status of an object that exists. */
export const NO_SUBRESOURCE = 'NoSubresource';

/** The server has no reason or cause for these, only its own words. Such a write is surely not made. */
const BY_ADMISSION = /(?:admission|failed calling) webhook "|ValidatingAdmissionPolicy '/;
/** The wait after a 429 that names none, and the longest: a Service must not stay stale long after the cause is gone. */
const PAUSE = { leastMs: 1000, mostMs: 30_000 };

/** Whether the server itself has too much to do. A webhook's 429 speaks only of the objects that it guards. */
export function isOverload(error: Error): boolean {
  return error instanceof ApiError && error.status === 429 && !BY_ADMISSION.test(error.message);
}

/** How long to wait before the same request is sent again. */
export function pauseFor(error: Error): number {
  if (!(error instanceof ApiError)) return 0;
  return Math.min(PAUSE.mostMs, error.retryAfterMs ?? (error.status === 429 ? PAUSE.leastMs : 0));
}

/** What a write's error means for the rest of the plan. */
export function judgeFailure({ verb }: Write, error: Error): Verdict {
  if (!(error instanceof ApiError)) return { result: 'failed', doubt: true, goOn: 'nothing' };
  const { status, causes } = error;
  if (causes.some(({ reason }) => reason === 'NamespaceTerminating')) {
    return { result: 'written', doubt: false, goOn: 'otherVerbs' };
  }
  if (BY_ADMISSION.test(error.message)) {
    // A refusal may be for the content alone, but a webhook that does not answer costs each write its time-out.
    return { result: 'failed', doubt: false, goOn: verb === 'create' || status >= 500 ? 'otherVerbs' : 'write' };
  }
  // A create that keeps failing must not keep dead endpoints in the objects that exist.
  const rest = verb === 'create' && error.reason !== 'AlreadyExists' ? 'otherVerbs' : 'sequence';
  if (status === 409 || (status === 404 && verb !== 'create' && error.reason !== NO_SUBRESOURCE))
    return { result: 'stale', doubt: true, goOn: rest };
  if (status === 429) return { result: 'throttled', doubt: false, goOn: 'nothing' };
  if (status === 401) return { result: 'failed', doubt: false, goOn: 'nothing' };
  if (status === 403) return { result: 'failed', doubt: false, goOn: 'otherVerbs' };
  // A time-out or a server fault leaves open whether the write was made.
  if (status === 408 || status >= 500) return { result: 'failed', doubt: true, goOn: rest };
  return { result: 'failed', doubt: false, goOn: 'write' };
}

/** Feeds a sequence its results. `attempt` gives the stored object, or how to go on. Returns whether to try the next. */
export async function drive<V extends View, M extends Manifest>(
  sequence: WriteSequence<V, M>,
  attempt: (write: Write<V, M>) => Promise<V | Verdict['goOn']>,
): Promise<boolean> {
  const forbidden: Write['verb'][] = [];
  for (let step = sequence.next(); !step.done; ) {
    const answer = forbidden.includes(step.value.verb) ? 'write' : await attempt(step.value);
    if (answer === 'nothing' || answer === 'sequence') return answer === 'sequence';
    if (answer === 'otherVerbs') forbidden.push(step.value.verb);
    step = sequence.next(typeof answer === 'string' ? undefined : answer);
  }
  return true;
}

const SEVERITY: readonly Outcome['result'][] = ['written', 'stale', 'throttled', 'failed', 'withheld'];

export function worse(a: Outcome['result'], b: Outcome['result']): Outcome['result'] {
  return SEVERITY.indexOf(a) >= SEVERITY.indexOf(b) ? a : b;
}
