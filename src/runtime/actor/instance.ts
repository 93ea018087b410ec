import { asError } from '../../base/as-error.ts';
import { finish, gradually, type Steps } from '../../base/steps.ts';
import type { Plan } from '../../kube/changeset.ts';
import type { View } from '../../kube/kind.ts';
import { FINALIZER, hasFinalizer, isFinalizing } from '../finalizer.ts';
import type { Outcome } from '../writes/outcome.ts';
import { type Decision, NOTHING } from './decision.ts';
import { DurableRun } from './durable/durable-run.ts';
import { STATE } from './durable/stored-state.ts';
import { Each } from './each.ts';
import { type Host, isLeaving } from './host.ts';
import type { Changes } from './mailbox.ts';
import { makeScope } from './make-scope.ts';
import { OutputPlans, summariesOf } from './output-plans.ts';
import { OwnMachine } from './own-machine.ts';
import { Publisher } from './publisher.ts';
import { isOnlyStates, RememberedMachine } from './remembered-machine.ts';
import type { DesiredScope } from './scope.ts';
import { isRecord } from '../../base/json.ts';

/** The state of a type's own machine while that does not run. */
const INACTIVE = 'inactive';
/** The default reason, made once, as its stack is dear. */
const VOID: unknown = AbortSignal.abort().reason;
/** Planning in steps for longer than this is worth a word. */
const LONG_PLAN_MS = 500;

export interface Planned {
  readonly plan: Plan;
  /** What the type's code threw. The plan then only keeps dead addresses out. */
  readonly error?: Error;
  readonly asked?: Asked;
  /** Tells the outputs and the type what became of the plan. Throws what the type's `written` throws. */
  report?(outcome: Outcome): void;
}

/** What one call of `desired`, and then `written`, has asked for. */
interface Asked {
  /** When to run again, in monotonic time. */
  dueAt?: number;
  warned?: boolean;
}

interface Own {
  readonly states: OwnMachine | RememberedMachine | undefined;
  readonly context: unknown;
}

/**
 * A type's code at work for one actor, with all that it remembers. It holds for one subject, and with or without the
 * right to write: if either changes, or the code throws, it is stopped and a new one starts from the caches.
 */
export class Instance {
  readonly #host: Host;
  readonly #premise: { readonly uid: string | undefined; readonly leaving: boolean; readonly mayWrite: boolean };
  readonly #each = new Each();
  readonly #outputs: OutputPlans;
  readonly #publisher: Publisher | undefined;
  readonly #durable: DurableRun | undefined;
  /** A plan has only stored the state, so the next must look at everything. */
  #postponed = false;
  /** Made at the first call of `desired`. */
  #own: Own | undefined;
  /** For the latest call of the type's code. */
  #call: AbortController | undefined;
  /** What its machine threw between plans. */
  #failure: Error | undefined;
  /** A decision is under way, and will throw `#failure` as it ends. */
  #deciding = false;
  /** The last decision that was planned. */
  #decided = NOTHING;
  #stopped = false;

  constructor(host: Host) {
    const { machine, desired } = host.type;
    this.#host = host;
    this.#premise = { uid: host.subject?.metadata.uid, leaving: isLeaving(host), mayWrite: host.mayWrite };
    this.#outputs = new OutputPlans(host);
    this.#durable = host.type.durable ? new DurableRun(host) : undefined;
    if (!machine || desired) return;
    this.#publisher = new Publisher(machine, {
      host,
      durable: this.#durable,
      scope: (abort, publish) => makeScope(host, this.#each, abort, { publish, idempotencyKey: this.#keys() }),
      fail: (thrown) => this.fail(thrown),
    });
  }

  get holds(): boolean {
    const [host, { uid, leaving, mayWrite }] = [this.#host, this.#premise];
    if (this.#stopped || this.#durable?.outdated) return false;
    return uid === host.subject?.metadata.uid && leaving === isLeaving(host) && mayWrite === host.mayWrite;
  }

  /** It is at work between plans. */
  get busy(): boolean {
    return this.#publisher?.busy ?? false;
  }

  /** The writes that would make the actor's objects right. It never throws, and an answer that is void is empty. */
  plan(changes: Changes): Planned | Promise<Planned> {
    const failed = (thrown: unknown): Planned => (this.holds ? this.hold(asError(thrown)) : { plan: {} });
    try {
      if (this.#failure) throw this.#failure;
      this.#host.prepareInputs();
      const { subject } = this.#host;
      const planned = subject && !this.#premise.leaving ? this.#decide(subject, changes) : this.#leave();
      return planned instanceof Promise ? planned.then((it) => (this.holds ? it : { plan: {} }), failed) : planned;
    } catch (thrown) {
      return failed(thrown);
    }
  }

  /** The plan without the type's code: no dead address stays, and what its machine has just published is not lost. */
  hold(error?: Error): Planned {
    const [{ subject }, last = this.#decided] = [this.#host, this.#publisher?.published];
    const plan = subject ? this.#outputs.hold(subject) : {};
    try {
      const fresh =
        subject && last !== this.#decided && finish(this.#outputs.toward((this.#decided = last), subject, false));
      return { ...this.#plainly({ ...plan, ...fresh }), error };
    } catch (thrown) {
      return { ...this.#plainly(plan), error: error ?? asError(thrown) };
    }
  }

  /** Has the plan under way fail, or else the next. */
  fail(thrown: unknown): void {
    this.#failure ??= asError(thrown);
    if (!this.#deciding) this.#host.wake();
  }

  stop(): void {
    this.#stopped = true;
    this.#call?.abort(VOID);
    this.#publisher?.stop();
    this.#own?.states?.stop();
    this.#durable?.stop();
  }

  /** The subject with our own writes to its finalizers, and never a namesake that the cache has yet to show. */
  get #held(): View | undefined {
    const { type } = this.#host;
    return type.finalize && this.#host.objectsOf(FINALIZER).find(({ metadata }) => metadata.uid === this.#premise.uid);
  }

  #decide(subject: View, given: Changes): Planned | Promise<Planned> {
    const [host, held, outputs] = [this.#host, this.#held, this.#outputs];
    const { type, clock } = host;
    const guard = held && !hasFinalizer(type, held) ? outputs.setFinalizer(held, true) : undefined;
    // Nothing is made before the finalizer is in place. The echo of that write brings the next plan.
    if (guard && host.mayWrite) return this.#plainly(guard);
    const first = !this.#own && !this.#publisher?.started;
    const storing = this.#durable && this.#proceed(this.#durable, subject);
    if (storing) return storing;
    const changes =
      first || this.#postponed ? { ...given, subject: true, owned: given.owned || this.#postponed } : given;
    this.#postponed = false;
    this.#each.note(changes);
    const [startedAt, asked] = [clock.monotonic(), {} as Asked];
    const scope = type.desired && this.#desiredScope(subject, changes, asked);
    this.#deciding = true;
    const decision = scope
      ? after(this.#gradually(this.#each.around(() => type.desired?.(scope))), (desired) => ({
          desired,
          generation: subject.metadata.generation,
        }))
      : this.#publisher?.decide(changes);
    const planned = after(decision, (decided) => {
      this.#deciding = false;
      if (this.#failure) throw this.#failure;
      if (this.#stopped) return {};
      // Before the first answer its states knew nothing, and showing them would make a restart look like an outage.
      this.#own?.states?.show();
      const steps = outputs.toward((this.#decided = decided as Decision), subject, changes.owned);
      return this.#gradually(this.#durable ? this.#storing(this.#durable, subject, steps) : steps);
    });
    return after(planned, (made): Planned => {
      const plan = made as Plan;
      if (this.#stopped) return { plan: {} };
      const report = (outcome: Outcome): void => {
        outputs.report(plan, subject, outcome);
        if (this.#durable && plan[STATE] && outcome.made.length > 0) host.wake();
        asked.warned = false;
        const [{ result, made, failures }, durationMs] = [outcome, clock.monotonic() - startedAt];
        const incomplete = Object.values(plan).some((it) => it?.incomplete);
        const written = { result, made, failures, incomplete, durationMs, summaries: summariesOf(plan) };
        const told = scope && !this.#stopped && after(type.written?.(scope, written), () => {});
        if (told) host.track(told.catch((thrown: unknown) => this.fail(thrown)));
        if (!asked.warned) outputs.warn(outcome);
      };
      return { plan: guard ? { ...guard, ...plan } : plan, asked, report };
    });
  }

  /** Starts what durable `states` have stored. Gives the plan to make in place of asking the type, if there is one. */
  #proceed(durable: DurableRun, subject: View): Planned | undefined {
    const host = this.#host;
    if (durable.over) return this.#plainly(this.#outputs.hold(subject));
    if (!host.type.desired) return undefined;
    this.#deciding = true;
    this.#startOwn();
    if (!this.#failure) durable.proceed();
    this.#deciding = false;
    if (this.#failure) throw this.#failure;
    const text = host.mayWrite ? durable.offer() : undefined;
    if (text === undefined) return undefined;
    this.#postponed = true;
    const report = (outcome: Outcome): void => (outcome.made.length > 0 ? host.wake() : this.#outputs.warn(outcome));
    return { plan: { ...this.#outputs.hold(subject), ...this.#outputs.storeState(subject, text) }, report };
  }

  /** Puts the write of the state before the others, and leaves out those that are not known to follow from a stored one. */
  *#storing(durable: DurableRun, subject: View, others: Steps<Plan>): Steps<Plan> {
    const text = durable.offer();
    if (text === undefined) return yield* others;
    const plan = this.#outputs.storeState(subject, text);
    if (!this.#host.mayWrite) return { ...plan, ...(yield* others) };
    this.#postponed = !this.#publisher;
    if (this.#postponed || !durable.confirmed) return { [STATE]: { ...plan[STATE], incomplete: true } };
    try {
      return { ...plan, ...(yield* others) };
    } catch {
      // What is being stored may replace what cannot be planned. If not, the next plan throws.
      return plan;
    }
  }

  #keys(): (self: unknown) => string {
    return (self) => {
      if (!this.#durable) throw new TypeError('idempotencyKey() needs "durable: true"');
      return this.#durable.idempotencyKey(self);
    };
  }

  #gradually<T>(steps: Steps<T>): T | Promise<T> {
    const { clock } = this.#host;
    let dueAt: number | undefined;
    return gradually(steps, clock, () => {
      if (this.#stopped) throw new Error('the plan is void');
      if (clock.monotonic() < (dueAt ??= clock.monotonic() + LONG_PLAN_MS)) return;
      dueAt = Infinity;
      this.#host.complain(
        'LongPlan',
        `It has so many endpoints that a plan from scratch takes over ${LONG_PLAN_MS} ms`,
      );
    });
  }

  #desiredScope(subject: View, changes: Changes, asked: Asked): DesiredScope {
    const host = this.#host;
    const { states, context } = this.#own ?? this.#startOwn();
    const scope = makeScope(host, this.#each, (this.#call = new AbortController()), {
      subject,
      changes,
      failures: host.failures,
      context,
      state: states?.regions ?? {},
      send: (event) => {
        const sent = states?.send(typeof event === 'string' ? { type: event } : event) ?? false;
        if (sent && states) scope.state = states.regions;
        if (sent && !this.#deciding) host.wake();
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
    return scope;
  }

  #startOwn(): Own {
    return (this.#own ??= { context: this.#host.type.context?.(), states: this.#startStates() });
  }

  /** A step that they take by themselves, as after a delay, has `desired` called. */
  #startStates(): Own['states'] {
    const host = this.#host;
    const { machine } = host.type;
    if (machine && !this.#durable && isOnlyStates(machine)) return new RememberedMachine(machine, host);
    const input = {
      namespace: host.namespace,
      name: host.name,
      ...(this.#durable && { idempotencyKey: this.#keys() }),
    };
    const states = machine && new OwnMachine(this.#durable?.logicOf(machine, input) ?? machine, input, host);
    states?.start({ next: (byItself) => byItself && host.wake(), error: (thrown) => this.fail(thrown) });
    return states;
  }

  /** Releases the objects of a subject that has gone or fails the filter, and its finalizer once `finalize` has succeeded. */
  #leave(): Planned | Promise<Planned> {
    const [host, held, outputs] = [this.#host, this.#held, this.#outputs];
    const { type, subject } = host;
    if (type.machine) host.show(INACTIVE);
    const release = (): Plan => (subject && host.wanted ? outputs.hold(subject) : outputs.release());
    if (!subject || !held || !isFinalizing(type, subject) || !hasFinalizer(type, held)) return this.#plainly(release());
    const done = (): Planned => this.#plainly({ ...release(), ...outputs.setFinalizer(this.#held ?? held, false) });
    if (!host.mayWrite) return done();
    return after(type.finalize?.(makeScope(host, new Each(), (this.#call = new AbortController()), {})), done);
  }

  #plainly(plan: Plan): Planned {
    return { plan, report: (outcome) => this.#outputs.warn(outcome) };
  }
}

/** `then` for whatever `await` would wait for, without a detour through the event loop for a plain value. */
function after<T>(value: unknown, next: (value: unknown) => T): T | Promise<T> {
  const thenable = isRecord(value) && typeof value.then === 'function';
  return thenable ? Promise.resolve(value).then(next) : next(value);
}
