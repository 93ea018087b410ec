import type { Clock } from '../../base/clock.ts';
import { Tally } from '../../base/tally.ts';

/** Fresh changes go ahead of start-up work and retries. */
export type Lane = 'fresh' | 'background';

export interface Worker {
  /** Empty for a cluster-scoped subject. */
  readonly namespace: string;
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

/** Those who wait, by namespace, with the time at which each began to. */
type Waiting = Map<string, Map<Worker, number>>;

/**
 * Bounds how many actors of one type plan and write at once. Namespaces take turns, and none holds more places than it
 * leaves free, so one whose work hangs keeps nobody else waiting.
 */
export class WorkQueue {
  readonly #size: number;
  readonly #clock: Clock;
  readonly #onDone: (waitedMs: number, workedMs: number) => void;
  readonly #waiting: Record<Lane, Waiting> = { fresh: new Map(), background: new Map() };
  readonly #running = new Map<Worker, { lane: Lane; queuedAt: number; startedAt: number }>();
  /** Places, by namespace. */
  readonly #held = new Tally();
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
    const lines = Object.values(this.#waiting).flatMap((lane) => [...lane.values()]);
    return { depth: lines.reduce((sum, { size }) => sum + size, 0), adds: this.#adds, runningMs };
  }

  /** Whether fresh work could begin now, with nobody passed over. */
  hasRoomFor({ namespace }: Worker): boolean {
    return this.#waiting.fresh.size === 0 && this.#mayTake(namespace, this.#free);
  }

  /** Gives it a place without a wait. */
  admit(worker: Worker): void {
    this.#adds++;
    this.#seat(worker, 'fresh', this.#clock.monotonic());
  }

  /** Asking again can move a worker to the fresh lane, and never back. It never works at once. */
  add(worker: Worker, lane: Lane): void {
    const { namespace } = worker;
    if (this.#waiting[lane].get(namespace)?.has(worker) || this.#waiting.fresh.get(namespace)?.has(worker)) return;
    const queuedAt = this.#withdraw(worker, 'background');
    if (queuedAt === undefined) this.#adds++;
    const line = this.#waiting[lane].get(namespace) ?? new Map<Worker, number>();
    this.#waiting[lane].set(namespace, line.set(worker, queuedAt ?? this.#clock.monotonic()));
    this.#schedule();
  }

  /** Ends its work, or its wait. */
  leave(worker: Worker): void {
    const held = this.#running.get(worker);
    if (!held) {
      for (const lane of ['fresh', 'background'] as const) this.#withdraw(worker, lane);
      return;
    }
    this.#running.delete(worker);
    this.#held.add(worker.namespace, -1);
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

  get #free(): number {
    return this.#drained ? 0 : this.#size - this.#running.size;
  }

  #mayTake(namespace: string, free: number): boolean {
    return free > (namespace === '' ? 0 : this.#held.of(namespace));
  }

  /** Returns when it began to wait, if it did. */
  #withdraw(worker: Worker, lane: Lane): number | undefined {
    const line = this.#waiting[lane].get(worker.namespace);
    const queuedAt = line?.get(worker);
    if (line?.delete(worker) && line.size === 0) this.#waiting[lane].delete(worker.namespace);
    return queuedAt;
  }

  #seat(worker: Worker, lane: Lane, queuedAt: number): void {
    this.#running.set(worker, { lane, queuedAt, startedAt: this.#clock.monotonic() });
    this.#held.add(worker.namespace, 1);
    if (lane === 'background') this.#inBackground++;
  }

  #schedule(): void {
    if (this.#scheduled || !(this.#nextIn('fresh') ?? this.#nextIn('background'))) return;
    this.#scheduled = true;
    this.#clock.defer(() => {
      for (let granted = 0; granted < GRANTS_PER_TICK; granted++) {
        const backgroundFirst = this.#grants % BACKGROUND_SHARE === BACKGROUND_SHARE - 1;
        if (!((backgroundFirst && this.#grant('background')) || this.#grant('fresh') || this.#grant('background')))
          break;
      }
      this.#scheduled = false;
      this.#schedule();
    });
  }

  #grant(lane: Lane): boolean {
    const [worker, waiting] = [this.#nextIn(lane), this.#waiting[lane]];
    if (!worker) return false;
    this.#seat(worker, lane, this.#withdraw(worker, lane) ?? 0);
    const rest = waiting.get(worker.namespace);
    if (rest && waiting.delete(worker.namespace)) waiting.set(worker.namespace, rest);
    this.#grants++;
    worker.work();
    return true;
  }

  #nextIn(lane: Lane): Worker | undefined {
    const waiting = this.#waiting[lane];
    // Background work takes half of the places, so that a fresh change waits neither for one nor long at the server.
    const room = Math.min(this.#free, lane === 'fresh' ? Infinity : Math.ceil(this.#size / 2) - this.#inBackground);
    if (room <= 0) return undefined;
    for (const [namespace, line] of waiting) {
      if (this.#mayTake(namespace, waiting.size > 1 ? room : this.#free)) return line.keys().next().value;
    }
    return undefined;
  }
}
