import type { AnyActor } from 'xstate';
import { asError } from '../../base/as-error.ts';
import type { Clock } from '../../base/clock.ts';
import { isEmpty, type Plan } from '../../kube/changeset.ts';
import { freezeView } from '../../kube/freeze-view.ts';
import { type Kind, objectKey, type SubjectName, type View } from '../../kube/kind.ts';
import { isAtLeast } from '../../kube/resource-version.ts';
import type { ActorType } from '../actor-type.ts';
import type { ActorId, Trouble } from '../bus.ts';
import { TerminalError } from '../terminal-error.ts';
import { wants } from '../wants.ts';
import { belongsTo } from '../writes/order-plan.ts';
import { needsRetry, type Outcome } from '../writes/outcome.ts';
import { Rivalry, rivalMessage } from '../writes/rivalry.ts';
import { Tracker } from '../writes/tracker.ts';
import type { Author } from '../writes/writer.ts';
import { Bindings } from './bindings.ts';
import type { Facilities } from './facilities.ts';
import type { Failure } from './failure.ts';
import { FailureLog, NO_FAILURES } from './failure-log.ts';
import { type Host, isLeaving } from './host.ts';
import { Instance, type Planned } from './instance.ts';
import { type Changes, Mailbox, sameButForStatus } from './mailbox.ts';
import { Reporter } from './reporter.ts';
import { createInSharedSystem } from './shared-system.ts';
import { type SyncEffects, type SyncEvent, syncMachine } from './sync-machine.ts';
import { stateName, type Transition, watchTransitions } from './transitions.ts';
import { isBuiltIn, runAs } from './user-code.ts';
import type { Worker, WorkQueue } from './work-queue.ts';

/** What a pool shares with its actors. */
export interface PoolContext {
  readonly type: ActorType;
  readonly facilities: Facilities;
  readonly queue: WorkQueue;
  /** Has `attend` called soon. */
  call(actor: Actor): void;
}

/** One subject's actor: what it knows, and the effects that its `syncMachine` asks for. */
export class Actor implements Host, Author, SyncEffects, Worker {
  readonly id: ActorId;
  readonly type: ActorType;
  readonly namespace: string;
  readonly name: string;
  readonly clock: Clock;
  readonly mailbox = new Mailbox();
  readonly rivalry: Rivalry;
  readonly trackers: readonly Tracker[];
  subject: View | undefined;
  abandoned: boolean;
  /** In `syncMachine`, and in the type's own machine. Empty before the start. */
  syncState = '';
  ownState = '';
  /** The one in metrics and addresses: `syncState`, but for a type whose machine decides in place of `desired`. */
  state = '';
  restarts = 0;
  /** In monotonic time. Undefined while it is settled. */
  unsettledSince: number | undefined;
  /** Its last plan had writes, and they were withheld. */
  hasWithheldWrites = false;
  /** Its last plan was made without the type, as an aborted call had yet to end. */
  aborting = false;
  asked: Planned['asked'];
  readonly #pool: PoolContext;
  readonly #reporter: Reporter;
  #chart: AnyActor | undefined;
  #bindings: Bindings | undefined;
  /** They are for a version of the subject with another status, until its type next runs. */
  #bindsLate = false;
  #instance: Instance | undefined;
  /** From `planned` until its writes begin. */
  #planned: Planned | undefined;
  /** The version of the subject for which its last plan was made. */
  #plannedFor: View | undefined;
  /** Since its last plan began, an input or more than the subject's status has changed, or its type has woken it. */
  #disturbed = false;
  /** From its first failure on. */
  #log: FailureLog | undefined;
  /** From `planned` until its writes begin, if those only show this failure. */
  #showing: { readonly plan: Plan; readonly error: Error } | undefined;
  /** Its last plan was made for no other reason than that its objects were changed. */
  #repairs = false;
  /** Its last plan began without the right to write. */
  #withheld = false;
  /** The changes for which the type has promised an answer. */
  #promised: Changes | undefined;
  /** Its type's calls that have yet to end, aborted ones included. */
  #calls = 0;
  /** How far the subject's cache had come when it went. */
  #goneAt = '';

  constructor(pool: PoolContext, { namespace, name }: SubjectName, fromStartUp: boolean) {
    const { type, facilities } = pool;
    this.#pool = pool;
    this.id = { type: type.name, key: objectKey(namespace, name) };
    this.type = type;
    this.namespace = namespace;
    this.name = name;
    this.clock = facilities.clock;
    this.abandoned = fromStartUp;
    this.rivalry = new Rivalry(facilities.clock);
    this.#reporter = new Reporter(this, facilities);
    this.trackers = Object.values(type.owns).map(({ kind }) => {
      const store = facilities.router.storeOf(kind);
      return new Tracker((within) => store.versionOf(within));
    });
  }

  // What it knows.

  get wanted(): boolean {
    return this.#bindings?.wanted ?? false;
  }

  get fault(): Error | undefined {
    return this.#bindings?.fault;
  }

  get mayWrite(): boolean {
    return this.#pool.facilities.writer.mayWrite(this.type, this.namespace);
  }

  get inputs(): Record<string, unknown> {
    const absent = (): [string, unknown][] => Object.entries(this.type.inputs).map(([name, it]) => [name, it.absent]);
    return this.#bindings?.values() ?? Object.fromEntries(absent());
  }

  get owned(): Record<string, readonly View[]> {
    const owned = Object.fromEntries(Object.keys(this.type.owns).map((name) => [name, this.objectsOf(name)]));
    if (!isBuiltIn(this.type)) for (const view of Object.values(owned).flat()) freezeView(view);
    return owned;
  }

  get failures(): readonly Failure[] {
    return this.#log?.last ?? NO_FAILURES;
  }

  get shownFailure(): Failure | undefined {
    return this.#log?.shown;
  }

  /** It has nothing to do until something changes. */
  get settled(): boolean {
    return !this.mailbox.unread && !this.#instance?.busy && (this.#chart?.getSnapshot().hasTag('settled') ?? false);
  }

  trackerOf(output: string): Tracker {
    const tracker = this.trackers[Object.keys(this.type.owns).indexOf(output)];
    if (!tracker) throw new Error(`the type ${this.type.name} owns nothing named "${output}"`);
    return tracker;
  }

  objectsOf(output: string): readonly View[] {
    return this.trackerOf(output).objects();
  }

  lookUp<V extends View>(kind: Kind<V>, name: string): V | undefined {
    return this.#bindings?.lookUp(kind, name);
  }

  prepareInputs(): void {
    this.#bindings?.prepare(this.mayWrite);
  }

  changedAfter(version: string): boolean {
    return this.#bindings?.changedAfter(version) ?? false;
  }

  wentAfter({ metadata }: View): boolean {
    return this.#goneAt !== '' && isAtLeast(this.#goneAt, metadata.resourceVersion);
  }

  // What the pool tells it.

  /** Takes a version of the subject, by default the cache's, and binds the inputs to it. */
  bind(subject = this.#store.get(this.namespace, this.name), fresh = false): void {
    const before = this.subject;
    if (subject) this.#goneAt = '';
    else if (before) this.#goneAt = this.#store.versionOf(this.namespace);
    this.abandoned = !subject && (this.abandoned || before !== undefined);
    // A status may be the actor's own doing, which must neither escape the pace nor end the back-off of a crash.
    const differs = !sameButForStatus(before, subject);
    const isNews = differs || (this.syncState === 'crashed' && !this.trackers.some((it) => it.holds(subject)));
    if (before?.metadata.uid !== subject?.metadata.uid) this.#log = undefined;
    this.mailbox.noteSubject(fresh, isNews);
    this.subject = subject;
    // Its type may not be run for a status, and what that has looked up must then go on waking it.
    this.#bindsLate = !differs && this.wanted && wants(this.type, subject as View);
    if (this.#bindsLate) return;
    this.#disturbed = true;
    this.#bindInputs();
    this.review();
  }

  /** The subject or the right to write has changed, which may void the work under way. */
  review(): void {
    if (this.#instance?.holds === false) this.#dropInstance();
  }

  /** Has it plan from scratch if it last did so without the right to write, and has that now. */
  heedGate(): void {
    if (!this.#withheld || !this.mayWrite) return;
    this.mailbox.noteSubject(true);
    this.review();
    this.#pool.call(this);
  }

  /** The cache has a new version of an object of the type's `at`th output, or no longer has it as this actor's. */
  observe(at: number, { metadata }: View, object: View | undefined): void {
    this.trackers[at]?.observe(metadata.namespace, metadata.name, object);
    this.#noteNews();
  }

  /** A list may have passed its writes with no event for them. */
  catchUp(): void {
    if (!this.#awaitsEcho) return;
    for (const tracker of this.trackers) tracker.catchUp();
    this.#noteNews();
  }

  /** Starts the chart, or tells it what is new. Returns false if the actor has no subject and no objects left. */
  attend(): boolean {
    if (this.#pool.queue.isRunning(this)) return true;
    for (const { manager, name, first } of this.rivalry.judge(this.#awaitsEcho) ?? []) {
      this.#pool.facilities.bus.emit('rival', { actor: this.id, manager, name });
      if (first) this.event('Warning', 'RivalWriter', rivalMessage(manager));
    }
    if (!this.#chart) this.#start();
    const outputs = this.wanted || this.#calls > 0 ? undefined : Object.values(this.type.owns);
    if (outputs?.every(({ borrowed }, at) => borrowed || this.trackers[at]?.isEmpty)) return false;
    if (this.mailbox.unread) {
      this.mailbox.unread = false;
      this.#send({ type: 'changed' });
    } else if (this.syncState === 'awaitingEcho' && !this.#awaitsEcho) {
      this.#send({ type: 'echoed' });
    }
    this.#noteSettled(this.settled);
    return true;
  }

  work(): void {
    this.#send({ type: 'dequeued' });
  }

  /** Crashes the actor as soon as it is not writing. One that runs none of its type's code has only a warning to give. */
  fail(thrown: unknown): void {
    if (this.#instance) return this.#instance.fail(thrown);
    const message = `what ${this.type.name} ${this.id.key} left running threw`;
    this.#pool.facilities.bus.emit('warning', { message, error: asError(thrown) });
  }

  /** Leaves no timer, no index entry and no share in a gauge. */
  retire(): void {
    this.#chart?.stop();
    this.#chart = undefined;
    this.#pool.queue.leave(this);
    this.#dropInstance();
    this.#bindings?.release();
    this.#reporter.leaveGauges();
    if (!this.subject) this.#reporter.forgetEvents();
    if (this.state !== '') this.#pool.facilities.bus.emit('retire', { actor: this.id });
  }

  // What its type's code may do.

  event(...event: Parameters<Host['event']>): void {
    if (this.mayWrite) this.#reporter.event(...event);
  }

  measure(...sample: Parameters<Host['measure']>): void {
    this.#reporter.measure(...sample);
  }

  track(call: Promise<unknown>): void {
    this.#calls++;
    const end = (): void => (--this.#calls === 0 && this.aborting ? this.wake() : this.#pool.call(this));
    call.then(end, end);
  }

  wake(): void {
    this.#disturbed = true;
    this.mailbox.noteWake();
    this.#pool.call(this);
  }

  show(step: string | Transition): void {
    const from = this.ownState;
    const transition = typeof step === 'string' ? { from, to: step, event: 'restart', taken: [] } : step;
    if (transition.to === from && typeof step === 'string' && this.state !== 'crashed') return;
    this.ownState = transition.to;
    this.#report(transition, !this.type.desired);
    // A step of a machine that decides may settle the actor, or unsettle it.
    if (!this.type.desired) this.#pool.call(this);
  }

  /** Names a trouble that fails nothing, in an Event and on the bus. */
  complain(reason: Trouble, message: string): void {
    this.event('Warning', reason, message);
    this.#pool.facilities.bus.emit('trouble', { actor: this.id, reason, message });
  }

  // What its chart has it do.

  get workerFree(): boolean {
    return this.mailbox.fresh && this.#pool.queue.hasRoomFor(this);
  }

  takeWorker(): void {
    this.#noteSettled(false);
    this.#pool.queue.admit(this);
  }

  enqueue(): void {
    this.#noteSettled(false);
    this.#pool.queue.add(this, this.mailbox.fresh ? 'fresh' : 'background');
  }

  leaveQueue(): void {
    this.#pool.queue.leave(this);
    this.#noteNews();
  }

  reread(): Promise<void> {
    return this.#pool.facilities.writer.reread(this);
  }

  plan(): void {
    if (this.#log?.standing) this.#reviewStanding(this.#log);
    if (this.#bindsLate && !this.#log?.standing) this.#bindInputs();
    this.review();
    if (isLeaving(this)) this.#reporter.leaveGauges();
    this.#withheld = !this.mayWrite;
    this.#repairs = this.mailbox.repairOnly === true;
    const changes = this.mailbox.take(this.trackers.map((tracker) => tracker.takeNews()).includes(true));
    this.#disturbed = false;
    const standing = this.#log?.standing;
    this.#plannedFor = this.subject;
    this.aborting = !standing && !this.#instance && this.#calls > 0;
    const answer =
      standing || this.aborting
        ? new Instance(this).hold(standing)
        : runAs(this, () => (this.#instance ??= new Instance(this)).plan(changes));
    if (!(answer instanceof Promise)) return this.#accept(answer, changes);
    this.#promised = changes;
    this.#send({ type: 'promised' });
    this.track(answer);
    void answer.then((planned) => this.#chart && this.#promised === changes && this.#accept(planned, changes));
  }

  timeOut(): void {
    const cure = 'it restarts once that call ends, which scope.signal asks of it';
    const error = new Error(`no answer came in ${this.type.timeoutMs} ms; ${cure}`);
    if (this.#promised) this.#accept(new Instance(this).hold(error), this.#promised);
  }

  write(): void {
    const [planned, showing] = [this.#planned, this.#showing];
    this.#planned = this.#showing = undefined;
    if (showing) return this.#showFailure(showing.plan, undefined, showing.error);
    if (this.#repairs) this.rivalry.repairing();
    this.#pool.facilities.writer.write(this, planned?.plan ?? {}).then(
      (outcome) => this.#answer(outcome, this.#tell(planned, outcome) ?? planned?.error),
      (thrown: unknown) => this.#answer(undefined, asError(thrown)),
    );
  }

  retry(outcome: Outcome, failures: number, inMs: number): void {
    this.#pool.facilities.bus.emit('retry', { actor: this.id, outcome, failures, inMs });
  }

  crash(error: Error, restartInMs: number): void {
    this.#dropInstance();
    this.event('Warning', 'Crashed', `${this.type.name} threw, and will restart: ${error.message}`);
    this.#pool.facilities.bus.emit('crash', { actor: this.id, error, restartInMs });
  }

  restart(): void {
    this.restarts++;
    this.bind();
  }

  get #store() {
    return this.#pool.facilities.router.storeOf(this.type.subject);
  }

  get #awaitsEcho(): boolean {
    return this.trackers.some((tracker) => tracker.awaitsEcho);
  }

  readonly #onInput = (input: string, key: string): void => {
    this.#disturbed = true;
    const { routing } = this.#pool.facilities.router;
    // A type that also reads slices must yield in a fight over its own, like any other.
    const own = Object.values(this.type.owns).some(
      (output) =>
        output.kind === routing?.kind && output.manager !== undefined && belongsTo(this, output, routing.object),
    );
    this.mailbox.noteInput(input, key, this.type.batch?.exempt?.includes(input) ?? false, own);
    this.#pool.call(this);
  };

  #bindInputs(): void {
    const [{ subject }, old] = [this, this.#bindings];
    // Binding before releasing keeps shared indexes alive.
    this.#bindings = subject && new Bindings(this.type, subject, this.#pool.facilities.router, this.#onInput);
    this.#bindsLate = false;
    old?.release();
  }

  #start(): void {
    const { type, clock, mailbox, trackers, rivalry } = this;
    if (!this.subject) this.bind();
    const onStep = (step: Transition): void => {
      this.syncState = step.to;
      this.#report(step, type.desired !== undefined || step.to === 'crashed');
    };
    const inspect = watchTransitions(() => this.syncState, onStep);
    const input = { type, clock, random: this.#pool.facilities.random, mailbox, trackers, rivalry, effects: this };
    this.#chart = createInSharedSystem(syncMachine, input, clock, inspect);
    const to = (this.syncState = stateName(this.#chart.start().getSnapshot().value));
    if (type.desired) this.#report({ from: '', to, event: 'start', taken: [] }, true);
  }

  #send(event: SyncEvent): void {
    this.#chart?.send(event);
  }

  #accept(planned: Planned, changes: Changes): void {
    const { plan, asked, error } = planned;
    const [withheld, writes] = [!this.mayWrite, !isEmpty(plan)];
    [this.#promised, this.asked] = [undefined, asked];
    if (error) this.#dropInstance();
    if (error instanceof TerminalError && error !== this.#log?.standing)
      this.event('Warning', error.reason, error.message);
    this.hasWithheldWrites = withheld && writes;
    if (writes || !error) this.#pool.facilities.bus.emit('plan', { actor: this.id, changes, plan, withheld, error });
    this.#planned = writes ? planned : undefined;
    const nothing: Outcome = { result: withheld ? 'withheld' : 'written', made: [], failures: [] };
    if (writes) return this.#send({ type: 'planned', writes, error });
    const thrown = error ?? this.#tell(planned, nothing);
    const showing = this.#noteEnd(nothing, thrown);
    this.#showing = showing && thrown && { plan: showing, error: thrown };
    this.#send({ type: 'planned', writes: this.#showing !== undefined, error: thrown });
  }

  #answer(outcome: Outcome | undefined, error: Error | undefined): void {
    const showing = this.#noteEnd(outcome, error);
    if (showing) this.#showFailure(showing, outcome, error);
    else this.#send({ type: 'answered', outcome, error });
  }

  /** Gives the writes that would show the run's failure on the subject. */
  #noteEnd(outcome: Outcome | undefined, error: Error | undefined): Plan | undefined {
    // A plan for which the type was not asked is no success of its.
    if (!error && !outcome?.failures.length && !(this.#log && this.asked)) return undefined;
    const log = (this.#log ??= new FailureLog(this, this.#pool.facilities.router));
    return this.#chart && log.note(this.#plannedFor, outcome, error);
  }

  /** Its type runs again once anything has changed but the status that shows its terminal error. */
  #reviewStanding(log: FailureLog): void {
    for (const tracker of this.trackers) tracker.catchUp();
    if (!this.#disturbed && this.mayWrite && !this.trackers.some((tracker) => tracker.hasNews)) return;
    log.standing = undefined;
  }

  #showFailure(plan: Plan, before: Outcome | undefined, error: Error | undefined): void {
    this.#pool.facilities.writer.write(this, plan).then(
      (outcome) => {
        this.#log?.noteShown(outcome);
        this.#send({ type: 'answered', outcome: before && needsRetry(before) ? before : outcome, error });
      },
      (thrown: unknown) => this.#send({ type: 'answered', error: asError(thrown) }),
    );
  }

  /** Returns what the type's `written` threw. */
  #tell(planned: Planned | undefined, outcome: Outcome): Error | undefined {
    try {
      if (this.#chart) runAs(this, () => planned?.report?.(outcome));
      return undefined;
    } catch (thrown) {
      return asError(thrown);
    }
  }

  #dropInstance(): void {
    const instance = this.#instance;
    this.#instance = undefined;
    try {
      runAs(this, () => instance?.stop());
    } catch (thrown) {
      const message = `${this.type.name} ${this.id.key} did not stop`;
      this.#pool.facilities.bus.emit('warning', { message, error: asError(thrown) });
    }
  }

  /** A step that changes `state` is a `transition`, or the `spawn`. Any other is a `region`'s. */
  #report(step: Transition, changesState: boolean): void {
    const { bus } = this.#pool.facilities;
    const [actor, from] = [this.id, this.state];
    if (changesState) this.state = step.to;
    if (changesState && from === '') bus.emit('spawn', { actor, state: step.to });
    else if (changesState) bus.emit('transition', { actor, ...step, from });
    else if (from !== '') bus.emit('region', { actor, ...step });
  }

  /** While it writes, this may be an echo that has overtaken its reply, which `leaveQueue` will tell. */
  #noteNews(): void {
    const heeds = this.#chart && !this.#pool.queue.isRunning(this);
    if (heeds && this.trackers.some((tracker) => tracker.hasNews)) this.mailbox.noteOwned();
    if (this.mailbox.unread || !this.#awaitsEcho) this.#pool.call(this);
  }

  #noteSettled(settled: boolean): void {
    this.unsettledSince = settled ? undefined : (this.unsettledSince ?? this.clock.monotonic());
  }
}
