import { TokenBucket } from '../../base/token-bucket.ts';
import { type Backoff, backoffDelay } from '../../base/backoff.ts';
import { asError } from '../bus.ts';
import type { Member } from './member.ts';
import { isEmpty, type Plan } from '../../kube/changeset.ts';
import type { Changes, Outcome, Planner } from './scope.ts';
import { TerminalError } from '../terminal-error.ts';
import type { Lane } from './work-queue.ts';

export interface Turn {
  request(lane: Lane): void;
  leave(): void;
}

const RETRY: Backoff = { firstMs: 250, maxMs: 60_000 };
/** How long an own write may take to show in the watch. It doubles while the watch stays behind. */
const ECHO: Backoff = { firstMs: 5000, maxMs: 300_000 };
/** Plans with writes. Every write reaches every Node, so the changes of a Service that never rests share theirs. */
const PACE = { burst: 10, refillMs: 100 };

const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** The steps of the standard chart, and the data between them. The chart alone decides which step comes when. */
export class Sync {
  /** Plans and live reads that did not go through, in a row. */
  failures = 0;
  retryDelayMs = 0;
  /** Why the last plan could not be made, if trying again would not help. */
  blockedBy: TerminalError | undefined;
  /** A plan that is still being made. */
  promised: Promise<Plan> | undefined;
  readonly member: Member;
  readonly #planner: Planner;
  readonly #turn: Turn;
  readonly #pace = new TokenBucket(PACE);
  #plan: Plan | undefined;
  #changes: Changes = { subject: true, inputs: {}, owned: false };
  #lateEchoes = 0;
  #repairOnly = false;
  /** Whether the actor had the right to write when its last plan began. */
  #entitled = false;

  constructor(member: Member, planner: Planner, turn: Turn) {
    this.member = member;
    this.#planner = planner;
    this.#turn = turn;
  }

  get hasWrites(): boolean {
    return this.#plan !== undefined;
  }

  get awaitsEcho(): boolean {
    return this.member.trackers.some((tracker) => tracker.awaitsEcho);
  }

  /** How long to collect changes before the next plan. */
  get batchDelayMs(): number {
    const { type, mailbox, facilities } = this.member;
    return mailbox.urgent ? 0 : Math.max(type.batch?.ms ?? 0, this.#pace.waitMs(facilities.clock.monotonic()));
  }

  /** The time left for the oldest unconfirmed write. */
  get echoDelayMs(): number {
    const { trackers, facilities } = this.member;
    const oldest = trackers
      .flatMap((tracker) => tracker.expectations())
      .reduce((min, { since }) => Math.min(min, since), Infinity);
    const patience = backoffDelay(ECHO, this.#lateEchoes + 1, () => 0);
    return Math.max(0, Math.ceil(oldest + patience - facilities.clock.monotonic()));
  }

  get needsLiveRead(): boolean {
    return this.member.trackers.some((tracker) => tracker.inDoubt) || (this.awaitsEcho && this.echoDelayMs === 0);
  }

  get requeueDelayMs(): number {
    const { dueAt = 0, facilities } = this.member;
    return Math.min(LONGEST_TIMER_MS, Math.max(0, Math.ceil(dueAt - facilities.clock.monotonic())));
  }

  /** How long to leave a rival's write as it is; 0 if anything else has changed. */
  get yieldDelayMs(): number {
    const { mailbox, rivalry, dueAt } = this.member;
    if (!mailbox.repairOnly) return 0;
    return Math.min(rivalry.holdMs, dueAt === undefined ? Infinity : this.requeueDelayMs);
  }

  requestTurn(): void {
    this.#turn.request(this.member.mailbox.fresh ? 'fresh' : 'background');
  }

  endTurn(): void {
    this.#turn.leave();
  }

  async reread(): Promise<void> {
    if (this.awaitsEcho && this.echoDelayMs === 0) this.#lateEchoes++;
    await this.member.facilities.writer.reread(this.member);
  }

  plan(): void {
    this.#repairOnly = this.member.mailbox.repairOnly === true;
    this.#entitled = this.member.mayWrite;
    this.blockedBy = undefined;
    if (!this.awaitsEcho) this.#lateEchoes = 0;
    try {
      this.#changes = this.member.takeChanges();
      const plan = this.#planner.plan(this.#changes) as Plan | Promise<Plan>;
      if (plan instanceof Promise) this.promised = plan;
      else this.accept(plan);
    } catch (thrown) {
      this.block(thrown);
    }
  }

  accept(answer: Plan): void {
    const { member } = this;
    const withheld = !member.mayWrite;
    // A plan that was begun without the right to write is never written. The right's arrival has asked for the next.
    const plan = withheld || this.#entitled ? answer : {};
    this.promised = undefined;
    member.hasWithheldWrites = withheld && !isEmpty(plan);
    member.facilities.bus.emit('plan', { actor: member.id, changes: this.#changes, plan, withheld });
    if (isEmpty(plan)) this.report({ result: withheld ? 'withheld' : 'written', made: [], failures: [] });
    else this.#plan = plan;
  }

  /** Throws anything but a TerminalError again. */
  block(thrown: unknown): void {
    this.promised = undefined;
    if (!(thrown instanceof TerminalError)) throw thrown;
    this.blockedBy = thrown;
    this.member.event('Warning', thrown.reason, thrown.message);
  }

  write(): Promise<Outcome> {
    const plan = this.#plan ?? {};
    this.#plan = undefined;
    this.#pace.take(this.member.facilities.clock.monotonic());
    if (this.#repairOnly) this.member.rivalry.repairing();
    return this.member.facilities.writer.write(this.member, plan);
  }

  report(outcome: Outcome): void {
    if (needsRetry(outcome)) this.#retry(outcome);
    else this.failures = 0;
    this.#planner.report?.(outcome);
  }

  rereadFailed(thrown: unknown): void {
    this.#retry({ result: 'failed', made: [], failures: [{ error: asError(thrown) }] });
  }

  #retry(outcome: Outcome): void {
    const { id: actor, facilities } = this.member;
    const failures = ++this.failures;
    // One conflict is ordinary, and a live read settles it.
    const inMs = outcome.result === 'stale' && failures === 1 ? 0 : backoffDelay(RETRY, failures, facilities.random);
    this.retryDelayMs = inMs;
    facilities.bus.emit('retry', { actor, outcome, failures, inMs });
  }
}

export function needsRetry({ result }: Outcome): boolean {
  return result !== 'written' && result !== 'withheld';
}
