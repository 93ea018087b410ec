import { isRecord } from '../json.ts';
import { ApiError } from '../kube/api-error.ts';
import type { View } from '../kube/kind.ts';
import type { Changeset, Plan } from '../runtime/plan.ts';
import type { Changes, Host, Outcome, Planner, Scope } from '../runtime/scope.ts';
import { type ActorScope, actorScope } from './actor-scope.ts';
import type { Finalizer } from './finalizer.ts';
import type { BoundOutput, Differ } from './output.ts';

/** The name in `owns` under which a type with a finalizer holds its subject. */
export const FINALIZER = '(finalizer)';

/** Says what one actor's objects should be: a `desired` function, or a machine. */
export interface Decider {
  decide(changes: Changes): unknown;
  /** There is no subject to decide for any more. */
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
    const { subject, wanted, mayWrite } = this.#scope;
    const finalizing = this.#finalizing;
    const held = finalizing && this.#scope.owned[FINALIZER]?.[0];
    if (!subject || !wanted || (finalizing && subject.metadata.deletionTimestamp)) {
      this.#decider.rest?.();
      const released = wanted ? {} : this.#release();
      if (!held || !finalizing.finalizer.isOn(held)) return released;
      const plan = { ...released, [FINALIZER]: finalizing.finalizer.set(held, false) };
      return mayWrite ? after(finalizing.finalize(actorScope(this.#scope, this.#host.clock, {})), () => plan) : plan;
    }
    const unguarded = held && !finalizing.finalizer.isOn(held) && { [FINALIZER]: finalizing.finalizer.set(held, true) };
    // Nothing is made before the finalizer is in place. The echo of that write brings the next plan.
    if (unguarded && mayWrite) return unguarded;
    return after(this.#decider.decide(changes), (desired) => ({ ...unguarded, ...this.#toward(desired, subject) }));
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

  stop(): void {
    this.#decider.rest?.();
  }

  #release(): Plan {
    const { owned } = this.#scope;
    return Object.fromEntries([...this.#differs].map(([name, differ]) => [name, differ.release(owned[name] ?? [])]));
  }

  #toward(desired: unknown, subject: View): Plan {
    if (!isRecord(desired)) throw new TypeError(`the desired state must be an object, not ${JSON.stringify(desired)}`);
    const stray = Object.keys(desired).find((name) => !this.#differs.has(name));
    if (stray) throw new Error(`the desired state has "${stray}", which the type does not declare in "owns"`);
    // An answer that comes after its subject went is void, and the next plan is already asked for.
    if (this.#scope.subject?.metadata.uid !== subject.metadata.uid) return {};
    const { owned } = this.#scope;
    const plan: Record<string, Changeset> = {};
    for (const [name, differ] of this.#differs) {
      if (desired[name] !== undefined) plan[name] = differ.toward(desired[name], subject, owned[name] ?? []);
    }
    return plan;
  }
}

/** `then`, without a detour through the event loop for a plain value. */
function after<T>(value: unknown, next: (value: unknown) => T): T | Promise<T> {
  return value instanceof Promise ? value.then(next) : next(value);
}
