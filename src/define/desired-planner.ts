import { isRecord } from '../base/json.ts';
import { ApiError } from '../kube/api-error.ts';
import type { View } from '../kube/kind.ts';
import type { Changeset, Plan } from '../kube/changeset.ts';
import type { Changes, Host, Outcome, Planner, Scope } from '../runtime/actor/scope.ts';
import { type ActorScope, actorScope } from './actor-scope.ts';
import { after } from './after.ts';
import type { Finalizer } from './finalizer.ts';
import type { BoundOutput, Differ } from './output.ts';

/** The name in `owns` under which a type with a finalizer holds its subject. */
export const FINALIZER = '(finalizer)';

export interface Decision {
  readonly desired: unknown;
  /** That of the subject for which it was made. */
  readonly generation?: number;
}

/** Says what one actor's objects should be: a `desired` function, or a machine. */
export interface Decider {
  /** `signal` aborts if a promised decision is no longer wanted. */
  decide(changes: Changes, subject: View, signal: AbortSignal): Decision | Promise<Decision>;
  /** All that it has decided is void. */
  rest?(): void;
  readonly busy?: boolean;
}

export interface Declared {
  readonly outputs: Readonly<Record<string, BoundOutput>>;
  readonly finalizing?: { readonly finalizer: Finalizer; finalize(scope: ActorScope): unknown };
}

/** Turns what a decider desires into a plan, and sees to the finalizer and to the objects of a former subject. */
export class DesiredPlanner implements Planner {
  readonly #scope: Scope;
  readonly #host: Host;
  readonly #decider: Decider;
  readonly #finalizing: Declared['finalizing'];
  readonly #differs: ReadonlyMap<string, Differ>;
  #refusedBefore = false;
  /** What the work so far takes for granted: which subject, whether it is leaving, and the right to write. */
  #premise = '';
  /** The call of the type's own code that has yet to end. `ended` never rejects. */
  #call: { readonly abort: AbortController; readonly ended: Promise<unknown> } | undefined;

  constructor(scope: Scope, host: Host, { outputs, finalizing }: Declared, decider: Decider) {
    this.#scope = scope;
    this.#host = host;
    this.#decider = decider;
    this.#finalizing = finalizing;
    this.#differs = new Map(Object.entries(outputs).map(([name, output]) => [name, output.differ(scope, host.clock)]));
  }

  get busy(): boolean {
    return this.#decider.busy ?? false;
  }

  plan(changes: Changes): Plan | Promise<Plan> {
    this.review();
    const { subject, wanted, mayWrite } = this.#scope;
    if (!subject || this.#leaving) {
      this.#decider.rest?.();
      return this.#finalize(() => (wanted ? {} : this.#release()));
    }
    const [finalizer, held] = [this.#finalizing?.finalizer, this.#held];
    const unguarded = finalizer && held && !finalizer.isOn(held) && { [FINALIZER]: finalizer.set(held, true) };
    // Nothing is made before the finalizer is in place. The echo of that write brings the next plan.
    if (unguarded && mayWrite) return unguarded;
    return this.#ask(
      (signal) => this.#decider.decide(changes, subject, signal),
      (decision) => ({ ...unguarded, ...this.#toward(decision, subject) }),
    );
  }

  review(): void {
    const premise = [this.#scope.subject?.metadata.uid, this.#leaving, this.#scope.mayWrite].join();
    if (this.#premise !== '' && this.#premise !== premise) void this.stop();
    this.#premise = premise;
  }

  report(outcome: Outcome): void {
    const { owned } = this.#scope;
    for (const [name, differ] of this.#differs) differ.report?.(outcome, owned[name] ?? []);
    const error = outcome.failures[0]?.error;
    // A name can be taken by our own create, whose reply was lost. The second time it is someone else's.
    const taken = error instanceof ApiError && error.reason === 'AlreadyExists';
    if (error && (outcome.result === 'failed' || (taken && this.#refusedBefore))) {
      this.#scope.event('Warning', taken ? 'NameTaken' : 'WriteFailed', error.message);
    }
    this.#refusedBefore = taken;
  }

  stop(): Promise<unknown> | undefined {
    this.#call?.abort.abort();
    this.#decider.rest?.();
    return this.#call?.ended;
  }

  get #leaving(): boolean {
    const { subject, wanted } = this.#scope;
    return !wanted || (this.#finalizing !== undefined && subject?.metadata.deletionTimestamp !== undefined);
  }

  /** The subject with our own writes to its finalizers, and never a namesake that the cache has yet to show. */
  get #held(): View | undefined {
    const uid = this.#scope.subject?.metadata.uid;
    return this.#finalizing && this.#scope.owned[FINALIZER]?.find(({ metadata }) => metadata.uid === uid);
  }

  /** Calls the type's own code. Whatever comes of a call that was aborted is dropped: the next plan is asked for. */
  #ask<T>(call: (signal: AbortSignal) => T | Promise<T>, toPlan: (answer: T) => Plan): Plan | Promise<Plan> {
    const abort = new AbortController();
    const answer = call(abort.signal);
    if (!(answer instanceof Promise)) return toPlan(answer);
    const ended = Promise.allSettled([answer]);
    this.#call = { abort, ended };
    return ended.then(([result]) => {
      this.#call = undefined;
      if (abort.signal.aborted) return {};
      if (result.status === 'rejected') throw result.reason;
      return toPlan(result.value);
    });
  }

  /** The plan for a subject that is leaving: `release`, and the finalizer's removal once `finalize` has succeeded. */
  #finalize(release: () => Plan): Plan | Promise<Plan> {
    const [scope, finalizing, held] = [this.#scope, this.#finalizing, this.#held];
    if (!finalizing || !scope.subject || !held) return release();
    const { finalizer } = finalizing;
    if (!finalizer.isDue(scope.subject) || !finalizer.isOn(held)) return release();
    const plan = (): Plan => ({ ...release(), [FINALIZER]: finalizer.set(this.#held ?? held, false) });
    if (!scope.mayWrite) return plan();
    return this.#ask(
      (signal) => after(finalizing.finalize(actorScope(scope, this.#host.clock, signal, {})), () => {}),
      plan,
    );
  }

  #release(): Plan {
    const { owned } = this.#scope;
    return Object.fromEntries([...this.#differs].map(([name, differ]) => [name, differ.release(owned[name] ?? [])]));
  }

  #toward({ desired, generation }: Decision, subject: View): Plan {
    if (!isRecord(desired))
      throw new TypeError(
        `the desired state must be an object, not ${Array.isArray(desired) ? 'a list' : JSON.stringify(desired)}`,
      );
    const stray = Object.keys(desired).find((name) => !this.#differs.has(name));
    if (stray) throw new Error(`the desired state has "${stray}", which the type does not declare in "owns"`);
    const { owned } = this.#scope;
    const plan: Record<string, Changeset> = {};
    let incomplete = false;
    for (const [name, differ] of this.#differs) {
      if (desired[name] === undefined) continue;
      const changeset = differ.toward(desired[name], subject, owned[name] ?? [], generation);
      plan[name] = (incomplete && changeset.fallback) || changeset;
      incomplete ||= changeset.incomplete ?? false;
    }
    return plan;
  }
}
