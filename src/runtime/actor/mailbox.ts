import type { Inputs } from '../inputs/input.ts';
import { sameJson } from '../../base/json.ts';
import type { View } from '../../kube/kind.ts';

/** What changed since the actor last looked. */
export interface Changes<I extends Inputs = Inputs> {
  /** The subject changed, or this is the actor's first look: anything may differ, whatever `inputs` says. */
  readonly subject: boolean;
  /** The changed keys of each input. */
  readonly inputs: { readonly [K in keyof I]?: ReadonlySet<string> };
  /** Someone else changed the actor's objects. */
  readonly owned: boolean;
}

/** Collects what changes while an actor is busy, so that nothing is lost and a burst costs one plan. */
export class Mailbox {
  /** The actor has not been told of the latest change. */
  unread = true;
  /** Something happened in the cluster, as opposed to a start or a restart. */
  fresh = false;
  /** A change that the batch period does not hold back. */
  urgent = true;
  /** Nothing has changed but the actor's own objects, by another hand. Undefined if nothing has changed at all. */
  repairOnly: boolean | undefined = false;
  #subject = true;
  #inputs: Record<string, Set<string>> = {};

  noteSubject(fresh: boolean, urgent = true): void {
    this.#subject = true;
    this.#note(fresh, urgent);
  }

  /** `own`: what changed in the input is one of the actor's own slices. */
  noteInput(input: string, key: string, urgent: boolean, own = false): void {
    // After a change to the subject, single keys tell the actor nothing more.
    if (!this.#subject) (this.#inputs[input] ??= new Set()).add(key);
    this.#note(true, urgent, own);
  }

  noteOwned(): void {
    this.#note(true, false, true);
  }

  /** The type's own machine has something new to publish. */
  noteWake(): void {
    this.#note(true, false);
  }

  take(owned: boolean): Changes {
    const changes = { subject: this.#subject, inputs: this.#inputs, owned };
    this.#subject = this.unread = this.fresh = this.urgent = false;
    this.repairOnly = undefined;
    this.#inputs = {};
    return changes;
  }

  #note(fresh: boolean, urgent: boolean, repair = false): void {
    this.unread = true;
    this.repairOnly = repair && (this.repairOnly ?? true);
    this.fresh ||= fresh;
    this.urgent ||= urgent;
  }
}

export function sameButForStatus(before: View | undefined, after: View | undefined): boolean {
  const rest = (view: View): object => ({ ...view, status: null, metadata: { ...view.metadata, resourceVersion: '' } });
  return before !== undefined && after !== undefined && 'status' in after && sameJson(rest(before), rest(after));
}
