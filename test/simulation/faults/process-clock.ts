import type { Clock } from '../../../src/base/clock.ts';

/** One process's share of the simulation's clock. It can be paused and killed, and its wall time can jump. */
export class ProcessClock implements Clock {
  /** Added to the wall time. */
  skewMs = 0;
  everSuspended = false;
  readonly #clock: Clock;
  /** Processes do not agree on where monotonic time starts. */
  #origin: number;
  readonly #timers = new Set<{ handle?: unknown }>();
  /** What fell due during the pause. */
  #held: { io: (() => void)[]; timers: (() => void)[] } | undefined;
  #suspendedAt: number | undefined;
  #dead = false;

  constructor(clock: Clock) {
    this.#clock = clock;
    this.#origin = clock.monotonic();
  }

  get pendingTimers(): number {
    return this.#timers.size;
  }

  now(): number {
    return this.#clock.now() + this.skewMs;
  }

  monotonic(): number {
    return (this.#suspendedAt ?? this.#clock.monotonic()) - this.#origin;
  }

  setTimeout(callback: () => void, ms: number): unknown {
    const timer: { handle?: unknown } = {};
    if (this.#dead) return timer;
    this.#timers.add(timer);
    const dueAt = this.monotonic() + ms;
    const arm = () =>
      (timer.handle = this.#clock.setTimeout(() => this.#run('timers', fire), dueAt - this.monotonic()));
    const fire = () => {
      if (this.#timers.has(timer) && dueAt - this.monotonic() > 1e-6) arm();
      else if (this.#timers.delete(timer)) callback();
    };
    arm();
    return timer;
  }

  clearTimeout(timer: { handle?: unknown }): void {
    if (this.#timers.delete(timer)) this.#clock.clearTimeout(timer.handle);
  }

  defer(callback: () => void): void {
    this.#clock.defer(() => this.#run('io', callback));
  }

  /** As SIGSTOP does: time passes, and nothing runs. */
  pause(): void {
    this.#held ??= { io: [], timers: [] };
  }

  /** As when the machine sleeps: a pause that the monotonic clock does not count. */
  suspend(): void {
    this.pause();
    this.everSuspended = true;
    this.#suspendedAt ??= this.#clock.monotonic();
  }

  resume(timersFirst: boolean): void {
    if (this.#suspendedAt !== undefined) this.#origin += this.#clock.monotonic() - this.#suspendedAt;
    this.#suspendedAt = undefined;
    const { io = [], timers = [] } = this.#held ?? {};
    this.#held = undefined;
    for (const callback of timersFirst ? [...timers, ...io] : [...io, ...timers]) this.defer(callback);
  }

  /** As SIGKILL does: nothing runs again. */
  kill(): void {
    this.#dead = true;
    for (const timer of this.#timers) this.clearTimeout(timer);
  }

  #run(sort: 'io' | 'timers', callback: () => void): void {
    if (this.#dead) return;
    if (this.#held) this.#held[sort].push(callback);
    else callback();
  }
}
