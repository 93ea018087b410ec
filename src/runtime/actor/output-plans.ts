import { isRecord } from '../../base/json.ts';
import { type Steps, stepsOf } from '../../base/steps.ts';
import { ApiError } from '../../kube/api-error.ts';
import type { Changeset, Plan } from '../../kube/changeset.ts';
import type { View } from '../../kube/kind.ts';
import { FINALIZER } from '../finalizer.ts';
import type { Output, OutputScope } from '../output.ts';
import type { Outcome } from '../writes/outcome.ts';
import { type Decision, NOTHING } from './decision.ts';
import { STATE } from './durable/stored-state.ts';
import { showsFailures } from './failure-log.ts';
import type { Host } from './host.ts';

/** Has one actor's outputs work out their writes, and keeps what they remember. */
export class OutputPlans {
  readonly #host: Host;
  /** By output. */
  readonly #memories = new Map<string, unknown>();
  #nameWasTaken = false;

  constructor(host: Host) {
    this.#host = host;
  }

  /** `edited`: someone else has changed the objects. Throws if the desired state names what the type does not own. */
  *toward({ desired, generation }: Decision, subject: View, edited: boolean): Steps<Plan> {
    const { owns } = this.#host.type;
    if (!isRecord(desired)) {
      const what = Array.isArray(desired) ? 'a list' : JSON.stringify(desired);
      throw new TypeError(`the desired state must be an object, not ${what}`);
    }
    const stray = Object.keys(desired).find(
      (name) => name === FINALIZER || name === STATE || !Object.hasOwn(owns, name),
    );
    if (stray) throw new Error(`the desired state has "${stray}", which the type does not declare in "owns"`);
    const plan: Record<string, Changeset> = {};
    let incomplete = false;
    for (const [name, output] of Object.entries(owns)) {
      if (desired[name] === undefined) {
        if (showsFailures(output) && desired !== NOTHING.desired) {
          const [live] = this.#host.objectsOf(name);
          if (live && !incomplete) plan[name] = output.recovered(live, this.#host);
        }
        continue;
      }
      const changeset = yield* stepsOf(output.plan(desired[name], this.#scopeOf(name, subject, generation, edited)));
      plan[name] = (incomplete && changeset.fallback) || changeset;
      incomplete ||= changeset.incomplete ?? false;
    }
    return plan;
  }

  /** What must still be written while the type's code throws. */
  hold(subject: View): Plan {
    return this.#fromEach((name, output) => output.hold?.(this.#scopeOf(name, subject)));
  }

  /** For a subject that has gone or fails the filter. */
  release(): Plan {
    return this.#fromEach((name, output) => output.release?.(this.#host.objectsOf(name), this.#host));
  }

  setFinalizer(subject: View, on: boolean): Plan {
    return this.#only(FINALIZER, on, subject);
  }

  storeState(subject: View, text: string): Plan {
    return this.#only(STATE, text, subject);
  }

  /** Tells the outputs what became of a plan from `toward`. */
  report(plan: Plan, subject: View, outcome: Outcome): void {
    for (const name in plan) this.#host.type.owns[name]?.report?.(outcome, this.#scopeOf(name, subject));
  }

  /** Records the Event for a write that failed. */
  warn({ result, failures: [failure] }: Outcome): void {
    // A name can be taken by our own create, whose reply was lost. The second time it is someone else's.
    const taken = failure?.error instanceof ApiError && failure.error.reason === 'AlreadyExists';
    if (failure && (result === 'failed' || (taken && this.#nameWasTaken))) {
      this.#host.event('Warning', taken ? 'NameTaken' : 'WriteFailed', failure.error.message);
    }
    this.#nameWasTaken = taken;
  }

  #only(name: string, want: unknown, subject: View): Plan {
    return { [name]: this.#host.type.owns[name]?.plan(want, this.#scopeOf(name, subject)) as Changeset };
  }

  #fromEach(plan: (name: string, output: Output) => Changeset | undefined): Plan {
    return Object.fromEntries(Object.entries(this.#host.type.owns).map(([name, output]) => [name, plan(name, output)]));
  }

  #scopeOf(output: string, subject: View, generation?: number, edited = false): OutputScope {
    const [actor, memories] = [this.#host, this.#memories];
    const remember = <T>(create: () => T): T => {
      if (!memories.has(output)) memories.set(output, create());
      return memories.get(output) as T;
    };
    return { actor, subject, generation, edited, objects: actor.objectsOf(output), now: actor.clock.now(), remember };
  }
}

/** What the outputs say of their parts of a plan. */
export function summariesOf(plan: Plan): Record<string, unknown> {
  const summaries: Record<string, unknown> = {};
  for (const name in plan) summaries[name] = (plan[name] as { summary?: unknown } | undefined)?.summary;
  return summaries;
}
