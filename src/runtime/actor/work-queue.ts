import type { Clock } from '../../base/clock.ts';

/** Fresh changes go ahead of start-up work and retries. */
export type Lane = 'fresh' | 'background';

export interface Worker {
  /** It holds its place until `leave`. */
  work(): void;
}

export interface QueueStats {
  readonly depth: number;
  readonly adds: number;
  /** How long each piece of work under way has lasted. */
  readonly runningMs: readonly number[];
}

/** So that other work is served in between, when work ends as soon as it begins. */
const GRANTS_PER_TICK = 25;
/** One grant in this many prefers the background lane, which therefore never starves. */
const BACKGROUND_SHARE = 8;

/** Bounds how many actors of one type plan and write at once. */
export class WorkQueue {
  readonly #size: number;
  readonly #clock: Clock;
  readonly #onDone: (waitedMs: number, workedMs: number) => void;
  /** The time at which each began to wait. */
  readonly #waiting = { fresh: new Map<Worker, number>(), background: new Map<Worker, number>() };
  readonly #running = new Map<Worker, { lane: Lane; queuedAt: number; startedAt: number }>();
  #inBackground = 0;
  #adds = 0;
  #grants = 0;
  #scheduled = false;
  #drained: (() => void) | undefined;

  constructor(size: number, clock: Clock, onDone: (waitedMs: number, workedMs: number) => void) {
    this.#size = size;
    this.#clock = clock;
    this.#onDone = onDone;
  }

  get stats(): QueueStats {
    const now = this.#clock.monotonic();
    const runningMs = [...this.#running.values()].map(({ startedAt }) => now - startedAt);
    return { depth: this.#waiting.fresh.size + this.#waiting.background.size, adds: this.#adds, runningMs };
  }

  get hasRoom(): boolean {
    return !this.#drained && this.#running.size < this.#size && this.#waiting.fresh.size === 0;
  }

  /** Gives it a place without a wait. */
  admit(worker: Worker): void {
    this.#adds++;
    this.#running.set(worker, { lane: 'fresh', queuedAt: this.#clock.monotonic(), startedAt: this.#clock.monotonic() });
  }

  /** Asking again can move a worker to the fresh lane, and never back. It never works at once. */
  add(worker: Worker, lane: Lane): void {
    const { fresh, background } = this.#waiting;
    if (fresh.has(worker)) return;
    const queuedAt = background.get(worker);
    if (queuedAt === undefined) this.#adds++;
    else if (lane === 'fresh') background.delete(worker);
    this.#waiting[lane].set(worker, queuedAt ?? this.#clock.monotonic());
    this.#schedule();
  }

  /** Ends its work, or its wait. */
  leave(worker: Worker): void {
    this.#waiting.fresh.delete(worker);
    this.#waiting.background.delete(worker);
    const held = this.#running.get(worker);
    if (!held) return;
    this.#running.delete(worker);
    if (held.lane === 'background') this.#inBackground--;
    this.#onDone(held.startedAt - held.queuedAt, this.#clock.monotonic() - held.startedAt);
    if (this.#running.size === 0) this.#drained?.();
    this.#schedule();
  }

  isRunning(worker: Worker): boolean {
    return this.#running.has(worker);
  }

  /** Starts no more work, and resolves when that under way has ended. */
  drain(): Promise<void> {
    return new Promise((resolve) => {
      this.#drained = resolve;
      if (this.#running.size === 0) resolve();
    });
  }

  #schedule(): void {
    if (this.#scheduled || !this.#nextLane()) return;
    this.#scheduled = true;
    this.#clock.defer(() => {
      for (let granted = 0; granted < GRANTS_PER_TICK && this.#grant(); ) granted++;
      this.#scheduled = false;
      this.#schedule();
    });
  }

  #grant(): boolean {
    const lane = this.#nextLane();
    const [[worker, queuedAt = 0] = []] = lane ? this.#waiting[lane] : [];
    if (!lane || !worker) return false;
    this.#waiting[lane].delete(worker);
    this.#running.set(worker, { lane, queuedAt, startedAt: this.#clock.monotonic() });
    if (lane === 'background') this.#inBackground++;
    this.#grants++;
    worker.work();
    return true;
  }

  #nextLane(): Lane | undefined {
    if (this.#drained || this.#running.size >= this.#size) return undefined;
    const { fresh, background } = this.#waiting;
    // Background work takes half of the places, so that a fresh change waits neither for one nor long at the server.
    const backgroundMayGo = background.size > 0 && this.#inBackground < Math.ceil(this.#size / 2);
    if (backgroundMayGo && (fresh.size === 0 || this.#grants % BACKGROUND_SHARE === BACKGROUND_SHARE - 1)) {
      return 'background';
    }
    return fresh.size > 0 ? 'fresh' : undefined;
  }
}
