import type { Write } from '../../kube/changeset.ts';

/** Why a run of an actor failed. */
export interface Failure {
  /** `Crashed`, `WriteFailed`, `NameTaken`, or a TerminalError's. */
  readonly reason: string;
  /** Fit to be shown: it holds no value of a Secret that the type reads. */
  readonly message: string;
  readonly error: Error;
  /** The write that was not made. */
  readonly write?: Write;
}
