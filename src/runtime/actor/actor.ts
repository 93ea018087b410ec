import { type AnyActor, createActor } from 'xstate';
import type { View } from '../../kube/kind.ts';
import { type Backoff, backoffDelay } from '../../base/backoff.ts';
import { asError, type Transition } from '../bus.ts';
import type { ActorType } from '../actor-type.ts';
import type { Facilities } from './facilities.ts';
import { Member } from './member.ts';
import type { SubjectName } from '../../kube/owned.ts';
import type { Host, Planner } from './scope.ts';
import { stopActor } from './stop-actor.ts';
import { Sync, type Turn } from './sync.ts';
import { stateName, watchTransitions } from './transitions.ts';
import type { Lane, TurnQueue, TurnTaker } from './work-queue.ts';

/** What a pool shares with its supervisors. */
export interface PoolContext {
  readonly type: ActorType;
  readonly facilities: Facilities;
  readonly turns: TurnQueue;
  /** Has `attend` called soon. */
  call(supervisor: Supervisor): void;
}

/** The state of an actor between a crash and its restart. No chart has it. */
export const CRASHED = 'crashed';

const RESTART: Backoff = { firstMs: 250, maxMs: 60_000 };
/** A crash this long after the last one starts the back-off afresh. */
const FORGIVEN_MS = 2 * RESTART.maxMs;

/** Runs one actor in an XState system of its own, tells it of changes, and restarts it from the caches if it throws. */
export class Supervisor implements TurnTaker, Turn {
  readonly member: Member;
  /** In the type's chart. Empty before the first start. */
  state = '';
  restarts = 0;
  /** In monotonic time. Undefined while it is settled. */
  unsettledSince: number | undefined;
  lastCrash: { readonly error: Error; readonly at: number; readonly inARow: number } | undefined;
  readonly #pool: PoolContext;
  #actor: AnyActor | undefined;
  #planner: Planner | undefined;
  #restartTimer: unknown;
  /** A call of the crashed actor has yet to end. Until then it neither restarts nor retires, so no two overlap. */
  #lingers = false;
  /** Raised between plans. The crash waits for the end of a turn, so that no write outlives its actor. */
  #failure: Error | undefined;

  constructor(pool: PoolContext, subject: SubjectName, fromStartUp: boolean) {
    this.#pool = pool;
    this.member = new Member(pool.type, subject, fromStartUp, pool.facilities, () => pool.call(this));
  }

  /** It has nothing to do until something changes. */
  get settled(): boolean {
    if (this.member.mailbox.unread || this.#planner?.busy || this.#failure) return false;
    return this.#actor?.getSnapshot().hasTag('settled') ?? false;
  }

  /** The state in the chart that plans and writes, which differs from `state` for a type with its own machine. */
  get syncState(): string {
    return this.#actor ? stateName(this.#actor.getSnapshot().value) : this.state;
  }

  /** Has the actor follow its subject and inputs, from the caches. It need not have started. */
  bind(): void {
    const { member } = this;
    const { type, facilities } = this.#pool;
    member.setSubject(facilities.router.storeOf(type.subject).get(member.namespace, member.name), false);
  }

  setSubject(subject: View | undefined, fresh: boolean): void {
    this.member.setSubject(subject, fresh);
    // An actor that writes its status and then crashes must not end its own back-off.
    if (this.#actor || !subject || !this.member.hasWritten(subject)) this.review();
    this.#pool.call(this);
  }

  /** The subject or the right to write has changed. That may void the work under way, or cure a crash. */
  review(): void {
    this.#planner?.review?.();
    if (this.#restartTimer !== undefined) this.#endBackOff();
  }

  /** The cache has a new version of an object of the type's `at`th owned kind, or no longer has it as this actor's. */
  observe(at: number, { metadata }: View, object: View | undefined): void {
    this.member.trackers[at]?.observe(metadata.namespace, metadata.name, object);
    // During a turn this may be an echo that has overtaken its reply, which the turn's end will tell.
    if (this.#actor && !this.#pool.turns.isRunning(this)) this.#noteNews();
    this.#pool.call(this);
  }

  catchUp(): void {
    const { trackers } = this.member;
    if (!trackers.some((tracker) => tracker.awaitsEcho)) return;
    for (const tracker of trackers) tracker.catchUp();
    if (this.#actor && !this.#pool.turns.isRunning(this)) this.#noteNews();
    this.#pool.call(this);
  }

  /** Starts the actor, or tells it what is new. Returns false if it has no subject and no objects left. */
  attend(): boolean {
    const { member } = this;
    if (this.#pool.turns.isRunning(this) || this.#lingers) return true;
    member.reportRivals();
    if (this.#failure) this.#crash(this.#failure);
    if (!this.#actor && this.#restartTimer === undefined) this.#start();
    if (!member.wanted && member.ownsNothing) return false;
    if (member.mailbox.unread) {
      member.mailbox.unread = false;
      this.#actor?.send({ type: 'changed' });
    } else if (this.syncState === 'awaitingEcho' && !member.trackers.some((tracker) => tracker.awaitsEcho)) {
      this.#actor?.send({ type: 'echoed' });
    }
    this.#noteSettled(this.settled);
    return true;
  }

  /** Crashes the actor as soon as it is not writing. */
  fail(thrown: unknown): void {
    if (this.#restartTimer !== undefined || this.#lingers) return;
    this.#failure ??= asError(thrown);
    this.#pool.call(this);
  }

  takeTurn(): void {
    if (this.#failure) this.#crash(this.#failure);
    else this.#actor?.send({ type: 'turn' });
  }

  request(lane: Lane): void {
    this.#noteSettled(false);
    this.#pool.turns.request(this, lane);
  }

  leave(): void {
    this.#pool.turns.leave(this);
    this.#noteNews();
    this.#pool.call(this);
  }

  retire(): void {
    const { bus, clock } = this.#pool.facilities;
    if (this.#restartTimer !== undefined) clock.clearTimeout(this.#restartTimer);
    this.#stop();
    this.member.dispose();
    if (this.state !== '') bus.emit('retire', { actor: this.member.id });
  }

  #crash(thrown: unknown): void {
    const { bus, clock, random } = this.#pool.facilities;
    const [error, at, last] = [asError(thrown), clock.monotonic(), this.lastCrash];
    const inARow = last && at - last.at < FORGIVEN_MS ? last.inARow + 1 : 1;
    const restartInMs = backoffDelay(RESTART, inARow, random);
    this.#stop();
    this.lastCrash = { error, at, inARow };
    this.#restartTimer = clock.setTimeout(() => this.#endBackOff(), restartInMs);
    this.#noteSettled(false);
    this.#show(CRASHED);
    bus.emit('crash', { actor: this.member.id, error, restartInMs });
  }

  #endBackOff(): void {
    this.#pool.facilities.clock.clearTimeout(this.#restartTimer);
    this.#restartTimer = undefined;
    this.restarts++;
    this.#pool.call(this);
  }

  #start(): void {
    const { member } = this;
    const { type, facilities } = this.#pool;
    const { clock } = facilities;
    if (!member.subject || this.lastCrash) this.bind();
    const showsSync = type.machine === type.syncMachine;
    const show = (step: string | Transition): void => {
      this.#show(step);
      // A step of the type's own machine may settle the actor, or unsettle it.
      if (!showsSync) this.#pool.call(this);
    };
    const wake = (): void => {
      member.mailbox.noteWake();
      this.#pool.call(this);
    };
    const host: Host = { clock, show, wake, fail: (thrown) => this.fail(thrown) };
    try {
      this.#planner = type.planner(member, host);
      const input = new Sync(member, this.#planner, this);
      const inspect = showsSync ? watchTransitions(() => this.state, show) : undefined;
      const actor = createActor(type.syncMachine, { input, clock, inspect });
      actor.subscribe({ error: (thrown) => this.#crash(thrown) });
      this.#actor = actor.start();
      if (showsSync) show(this.syncState);
    } catch (thrown) {
      this.#crash(thrown);
    }
  }

  #stop(): void {
    const [actor, planner] = [this.#actor, this.#planner];
    this.#actor = this.#planner = undefined;
    if (actor) stopActor(actor);
    this.#pool.turns.leave(this);
    try {
      const ended = planner?.stop?.();
      this.#lingers ||= ended !== undefined;
      void ended?.then(() => {
        this.#lingers = false;
        this.#pool.call(this);
      });
    } catch (thrown) {
      const { type, key } = this.member.id;
      this.#pool.facilities.bus.emit('warning', { message: `${type} ${key} did not stop`, error: asError(thrown) });
    }
    this.#failure = undefined;
  }

  #show(step: string | Transition): void {
    const { bus } = this.#pool.facilities;
    const [actor, from] = [this.member.id, this.state];
    this.state = typeof step === 'string' ? step : step.to;
    if (from === '') bus.emit('spawn', { actor, state: this.state });
    else if (typeof step !== 'string') bus.emit('transition', { actor, ...step, from });
    else bus.emit('transition', { actor, from, to: step, event: step === CRASHED ? 'crash' : 'restart', taken: [] });
  }

  #noteSettled(settled: boolean): void {
    this.unsettledSince = settled ? undefined : (this.unsettledSince ?? this.#pool.facilities.clock.monotonic());
  }

  #noteNews(): void {
    if (this.member.trackers.some((tracker) => tracker.hasNews)) this.member.mailbox.noteOwned();
  }
}
