import { type Backoff, backoffDelay } from '../time/backoff.ts';
import { asError } from './bus.ts';
import type { Member } from './member.ts';
import { isEmpty, type Plan } from './plan.ts';
import type { Outcome, Planner } from './scope.ts';
import type { TurnQueue, TurnTaker } from './turn-queue.ts';

const RETRY: Backoff = { firstMs: 250, maxMs: 60_000 };
/** How long an own write may take to show in the watch. It doubles while the watch stays behind. */
const ECHO: Backoff = { firstMs: 5000, maxMs: 300_000 };

/** The steps of the standard chart, and the data between them. The chart alone decides which step comes when. */
export class Sync {
  /** Plans and live reads that did not go through, in a row. */
  failures = 0;
  retryDelayMs = 0;
  readonly member: Member;
  readonly #planner: Planner;
  readonly #turns: TurnQueue;
  readonly #taker: TurnTaker;
  #plan: Plan | undefined;
  #lateEchoes = 0;

  constructor(member: Member, turns: TurnQueue, taker: TurnTaker) {
    this.member = member;
    this.#turns = turns;
    this.#taker = taker;
    this.#planner = member.type.planner(member);
  }

  get hasWrites(): boolean {
    return this.#plan !== undefined;
  }

  get awaitsEcho(): boolean {
    return this.member.trackers.some((tracker) => tracker.awaitsEcho);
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

  requestTurn(): void {
    this.#turns.request(this.#taker, this.member.mailbox.fresh ? 'fresh' : 'background');
  }

  endTurn(): void {
    this.#turns.leave(this.#taker);
  }

  async reread(): Promise<void> {
    if (this.awaitsEcho && this.echoDelayMs === 0) this.#lateEchoes++;
    await this.member.facilities.writer.reread(this.member);
  }

  plan(): void {
    const { member } = this;
    const changes = member.takeChanges();
    if (!this.awaitsEcho) this.#lateEchoes = 0;
    const plan = this.#planner.plan(changes) as Plan;
    const withheld = !member.mayWrite;
    member.facilities.bus.emit('plan', { actor: member.id, changes, plan, withheld });
    if (isEmpty(plan)) this.report({ result: withheld ? 'withheld' : 'written', made: [], failures: [] });
    else this.#plan = plan;
  }

  write(): Promise<Outcome> {
    const plan = this.#plan ?? {};
    this.#plan = undefined;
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
