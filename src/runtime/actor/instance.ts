import type { StateValue } from 'xstate';
import { asError } from '../../base/as-error.ts';
import { isRecord } from '../../base/json.ts';
import { ApiError } from '../../kube/api-error.ts';
import type { Changeset, Plan } from '../../kube/changeset.ts';
import type { View } from '../../kube/kind.ts';
import { FINALIZER, hasFinalizer, isFinalizing } from '../finalizer.ts';
import type { OutputScope } from '../output.ts';
import type { Outcome } from '../writes/outcome.ts';
import { after } from './after.ts';
import { Each } from './each.ts';
import { type Host, isLeaving } from './host.ts';
import type { Changes } from './mailbox.ts';
import { makeScope } from './make-scope.ts';
import { OwnMachine } from './own-machine.ts';
import { type Decision, Publisher } from './publisher.ts';
import type { DesiredScope } from './scope.ts';

/** The state of a type's own machine while that does not run. */
const INACTIVE = 'inactive';

/** A plan, with what its report needs. */
export interface Planned {
  readonly plan: Plan;
  /** When the type has asked to run again, in monotonic time. */
  readonly dueAt?: number;
  /** Tells the outputs and the type what became of it. */
  report?(outcome: Outcome): void;
}

/**
 * A type's code at work for one actor, with all that it remembers. It holds for one subject, and with or without the
 * right to write: if either changes, or the code throws, it is stopped and a new one starts from the caches.
 */
export class Instance {
  readonly #host: Host;
  readonly #premise: string;
  readonly #each = new Each();
  /** By output. */
  readonly #memories = new Map<string, unknown>();
  readonly #publisher: Publisher | undefined;
  #states: OwnMachine | undefined;
  #context: { readonly value: unknown } | undefined;
  /** The latest call of the type's code. */
  #call: AbortController | undefined;
  /** What its machine threw between plans. */
  #failure: Error | undefined;
  #phase: 'new' | 'resting' | 'deciding' | 'stopped' = 'new';
  #nameWasTaken = false;

  constructor(host: Host) {
    this.#host = host;
    this.#premise = premiseOf(host);
    const { machine, desired } = host.type;
    this.#publisher =
      machine && !desired
        ? new Publisher(machine, {
            host,
            scope: (abort, publish) => makeScope(host, this.#each, abort, { publish }),
            fail: (thrown) => this.fail(thrown),
          })
        : undefined;
  }

  get holds(): boolean {
    return this.#phase !== 'stopped' && this.#premise === premiseOf(this.#host);
  }

  /** It is at work between plans. */
  get busy(): boolean {
    return this.#publisher?.busy ?? false;
  }

  /** The writes that would make the actor's objects right. Throws, or rejects, with what the type's code threw. */
  plan(given: Changes): Planned | Promise<Planned> {
    if (this.#failure) throw this.#failure;
    const host = this.#host;
    const { subject, type } = host;
    if (!subject || isLeaving(host)) return this.#leave();
    const held = this.#held;
    const guard = held && !hasFinalizer(type, held) ? this.#setFinalizer(true) : undefined;
    // Nothing is made before the finalizer is in place. The echo of that write brings the next plan.
    if (guard && host.mayWrite) return this.#plainly(guard);
    const changes = this.#phase === 'new' ? { ...given, subject: true } : given;
    this.#phase = 'deciding';
    this.#each.note(changes);
    const startedAt = host.clock.monotonic();
    const asked: { dueAt?: number; warned?: boolean } = {};
    const scope = this.#publisher ? undefined : this.#desiredScope(subject, changes, asked);
    const { generation } = subject.metadata;
    const decision = scope
      ? after(type.desired?.(scope), (desired) => ({ desired, generation }))
      : this.#publisher?.decide(changes);
    return after(decision, (decided) => {
      if (this.#phase === 'stopped') return { plan: {} };
      if (this.#failure) throw this.#failure;
      this.#phase = 'resting';
      const { plan, report } = this.#toward(decided as Decision, subject, changes.owned);
      return {
        plan: { ...guard, ...plan },
        dueAt: asked.dueAt,
        report: (outcome) => {
          report(outcome);
          asked.warned = false;
          const durationMs = host.clock.monotonic() - startedAt;
          if (scope && this.holds) type.written?.(scope, { ...outcome, durationMs, summaries: summariesOf(plan) });
          if (!asked.warned) this.#warn(outcome);
        },
      };
    });
  }

  /** What the outputs must still write while the type's code throws. */
  hold(): Planned {
    const { subject, type } = this.#host;
    if (!subject) return { plan: {} };
    const holds = Object.entries(type.owns).map(([name, output]) => [
      name,
      output.hold?.(this.#scopeOf(name, subject)),
    ]);
    return this.#plainly(Object.fromEntries(holds));
  }

  /** Has the next plan throw. */
  fail(thrown: unknown): void {
    this.#failure ??= asError(thrown);
    if (this.#phase !== 'deciding') this.#host.wake();
  }

  stop(): void {
    this.#phase = 'stopped';
    this.#call?.abort();
    this.#publisher?.stop();
    this.#states?.stop();
  }

  /** The subject with our own writes to its finalizers, and never a namesake that the cache has yet to show. */
  get #held(): View | undefined {
    const { type, subject } = this.#host;
    return (
      type.finalize && this.#host.objectsOf(FINALIZER).find(({ metadata }) => metadata.uid === subject?.metadata.uid)
    );
  }

  #desiredScope(subject: View, changes: Changes, asked: { dueAt?: number; warned?: boolean }): DesiredScope {
    const host = this.#host;
    const states = this.#startStates();
    const scope = makeScope(host, this.#each, (this.#call = new AbortController()), {
      subject,
      changes,
      context: (this.#context ??= { value: host.type.context?.() }).value,
      state: {},
      send(event) {
        const sent = states?.send(typeof event === 'string' ? { type: event } : event) ?? false;
        if (sent) scope.state = regionsOf(states);
        return sent;
      },
      requeueAfter(ms) {
        if (!(ms >= 0)) throw new RangeError(`cannot requeue after ${ms} ms: give 0 or more`);
        asked.dueAt = Math.min(asked.dueAt ?? Infinity, host.clock.monotonic() + ms);
      },
      event(...event) {
        asked.warned ||= event[0] === 'Warning';
        host.event(...event);
      },
    } satisfies Partial<DesiredScope>) as DesiredScope & { state: DesiredScope['state'] };
    scope.state = regionsOf(states);
    return scope;
  }

  /** A step that they take by themselves, as after a delay, has `desired` called. */
  #startStates(): OwnMachine | undefined {
    const host = this.#host;
    if (this.#states || !host.type.machine) return this.#states;
    this.#states = new OwnMachine(host.type.machine, { namespace: host.namespace, name: host.name }, host);
    this.#states.start({
      next: () => this.#phase === 'resting' && host.wake(),
      error: (thrown) => this.fail(thrown),
    });
    return this.#states;
  }

  #toward(
    { desired, generation }: Decision,
    subject: View,
    edited: boolean,
  ): { plan: Plan; report(this: void, outcome: Outcome): void } {
    const { owns } = this.#host.type;
    if (!isRecord(desired)) {
      const what = Array.isArray(desired) ? 'a list' : JSON.stringify(desired);
      throw new TypeError(`the desired state must be an object, not ${what}`);
    }
    const stray = Object.keys(desired).find((name) => name === FINALIZER || !Object.hasOwn(owns, name));
    if (stray) throw new Error(`the desired state has "${stray}", which the type does not declare in "owns"`);
    const plan: Record<string, Changeset> = {};
    let incomplete = false;
    for (const [name, output] of Object.entries(owns)) {
      if (desired[name] === undefined) continue;
      const changeset = output.plan(desired[name], this.#scopeOf(name, subject, generation, edited));
      plan[name] = (incomplete && changeset.fallback) || changeset;
      incomplete ||= changeset.incomplete ?? false;
    }
    const report = (outcome: Outcome): void => {
      for (const name in plan) owns[name]?.report?.(outcome, this.#scopeOf(name, subject));
    };
    return { plan, report };
  }

  /** Releases the objects of a subject that has gone or fails the filter, and its finalizer once `finalize` has succeeded. */
  #leave(): Planned | Promise<Planned> {
    const host = this.#host;
    const { type, subject } = host;
    if (type.machine) host.show(INACTIVE);
    const release = (): Plan => {
      const outputs = host.wanted ? [] : Object.entries(type.owns);
      return Object.fromEntries(outputs.map(([name, output]) => [name, output.release?.(host.objectsOf(name), host)]));
    };
    const held = this.#held;
    if (!subject || !held || !isFinalizing(type, subject) || !hasFinalizer(type, held)) return this.#plainly(release());
    const done = (): Planned =>
      this.#plainly(this.#phase === 'stopped' ? {} : { ...release(), ...this.#setFinalizer(false) });
    if (!host.mayWrite) return done();
    return after(type.finalize?.(makeScope(host, new Each(), (this.#call = new AbortController()), {})), done);
  }

  #setFinalizer(on: boolean): Plan {
    const held = this.#held;
    return { [FINALIZER]: held && this.#host.type.owns[FINALIZER]?.plan(on, this.#scopeOf(FINALIZER, held)) };
  }

  #plainly(plan: Plan): Planned {
    return { plan, report: (outcome) => this.#warn(outcome) };
  }

  #scopeOf(output: string, subject: View, generation?: number, edited = false): OutputScope {
    const [actor, memories] = [this.#host, this.#memories];
    const remember = <T>(create: () => T): T => {
      if (!memories.has(output)) memories.set(output, create());
      return memories.get(output) as T;
    };
    return { actor, subject, generation, edited, objects: actor.objectsOf(output), now: actor.clock.now(), remember };
  }

  #warn({ result, failures: [failure] }: Outcome): void {
    // A name can be taken by our own create, whose reply was lost. The second time it is someone else's.
    const taken = failure?.error instanceof ApiError && failure.error.reason === 'AlreadyExists';
    if (failure && (result === 'failed' || (taken && this.#nameWasTaken))) {
      this.#host.event('Warning', taken ? 'NameTaken' : 'WriteFailed', failure.error.message);
    }
    this.#nameWasTaken = taken;
  }
}

function premiseOf(host: Host): string {
  return `${host.subject?.metadata.uid} ${isLeaving(host)} ${host.mayWrite}`;
}

function regionsOf(states: OwnMachine | undefined): Readonly<Record<string, StateValue | undefined>> {
  const { value = {}, machine } = states?.snapshot ?? {};
  return machine?.root.type === 'parallel' || !machine ? value : { [machine.id]: value };
}

export function summariesOf(plan: Plan): Record<string, unknown> {
  const summaries: Record<string, unknown> = {};
  for (const name in plan) summaries[name] = (plan[name] as { summary?: unknown } | undefined)?.summary;
  return summaries;
}
