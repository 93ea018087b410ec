import { ApiError } from '../../kube/api-error.ts';
import { type Changeset, isEmpty, type Plan } from '../../kube/changeset.ts';
import { conceal } from '../../kube/conceal.ts';
import type { View } from '../../kube/kind.ts';
import type { Router } from '../inputs/router.ts';
import type { Output, OwnerType } from '../output.ts';
import { TerminalError } from '../terminal-error.ts';
import type { FailedWrite, Outcome } from '../writes/outcome.ts';
import type { Failure } from './failure.ts';
import type { Host } from './host.ts';

/** An output that can show failures on the subject. */
export interface FailureOutput<V extends View = View, Want = unknown> extends Output<V, Want> {
  /** `generation` is the one for which the run failed. */
  failed(failure: Failure, live: V, generation: number | undefined, actor: Host): Changeset<V>;
  /** Takes a failure back, after a run that desired nothing of this output. */
  recovered(live: V, actor: Host): Changeset<V>;
}

export const NO_FAILURES: readonly Failure[] = Object.freeze([]);

export function showsFailures(output: Output): output is FailureOutput {
  return 'failed' in output;
}

/** Whether the runtime has worded this for the type, in this process or another. */
export function isWordedFor({ name }: OwnerType, { reason, message }: Pick<Failure, 'reason' | 'message'>): boolean {
  return ['Crashed', 'WriteFailed', 'NameTaken'].includes(reason) && String(message).startsWith(`${name} `);
}

/** One actor's failures. They outlive the restarts of its type's code. */
export class FailureLog {
  /** Of the last run that either failed or succeeded. A conflict and a 429 are neither. */
  last = NO_FAILURES;
  /** The last that was written to the subject. */
  shown: Failure | undefined;
  /** A terminal error, while nothing has changed but the status that shows it. That is no reason to run again. */
  standing: TerminalError | undefined;
  readonly #actor: Host;
  readonly #router: Router;
  #nameWasTaken = false;
  #justShown = false;

  constructor(actor: Host, router: Router) {
    this.#actor = actor;
    this.#router = router;
  }

  /** Takes the end of a run for this version of the subject, and gives the writes that would show its failure. */
  note(subject: View | undefined, outcome: Outcome | undefined, error: Error | undefined): Plan | undefined {
    const { result = 'written', failures = [] } = outcome ?? {};
    // A name can be taken by our own create, whose reply was lost. The second time it is someone else's.
    const unmade = failures.filter((it) => (isTaken(it) ? this.#nameWasTaken : result === 'failed'));
    this.#nameWasTaken = failures.some(isTaken);
    const found = [...(error ? [this.#ofThrow(error)] : []), ...unmade.map((it) => this.#ofWrite(it))];
    if (found.length > 0 || result === 'written') this.last = found;
    // Showing a failure brings a retry. One that is worded anew each time would otherwise escape the back-off.
    const waits = this.#justShown && !error;
    this.#justShown = false;
    const failure = error ? found[0] : found.find((it) => it.write && it.error instanceof ApiError);
    const plan = subject && failure && !waits && this.#actor.mayWrite ? this.#showing(failure, subject) : undefined;
    if (plan && error instanceof TerminalError) this.standing = error;
    return plan;
  }

  /** Follows the writes from `note`. */
  noteShown({ made }: Outcome): void {
    this.#justShown = made.length > 0;
    if (this.#justShown) this.shown = this.last[0];
  }

  #showing(failure: Failure, { metadata: { uid, generation } }: View): Plan | undefined {
    const actor = this.#actor;
    const plan: Record<string, Changeset> = {};
    for (const [name, output] of Object.entries(actor.type.owns)) {
      if (!showsFailures(output)) continue;
      const [live] = actor.objectsOf(name);
      if (live?.metadata.uid === uid) plan[name] = output.failed(failure, live, generation, actor);
    }
    return isEmpty(plan) ? undefined : plan;
  }

  #ofThrow(error: Error): Failure {
    if (error instanceof TerminalError) return { reason: error.reason, message: this.#safe(error.message), error };
    return { reason: 'Crashed', message: this.#safe(`${this.#actor.type.name} threw: ${error.message}`), error };
  }

  #ofWrite(failure: FailedWrite): Failure {
    const { write, error } = failure;
    const message = this.#safe(`${this.#actor.type.name} failed: ${error.message}`);
    return { reason: isTaken(failure) ? 'NameTaken' : 'WriteFailed', message, error, write };
  }

  #safe(message: string): string {
    return conceal(message, this.#actor.namespace, this.#actor.type.kinds, this.#router);
  }
}

function isTaken({ error }: FailedWrite): boolean {
  return error instanceof ApiError && error.reason === 'AlreadyExists';
}
