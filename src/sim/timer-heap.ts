export interface Timer {
  readonly dueAt: number;
  /** Breaks ties: of two timers due together, the one set first fires first. */
  readonly sequence: number;
  readonly callback: () => void;
  position: number;
}

/** Pending timers, earliest first. Adding and removing take logarithmic time. */
export class TimerHeap {
  readonly #timers: Timer[] = [];
  #sequence = 0;

  get size(): number {
    return this.#timers.length;
  }

  get earliest(): Timer | undefined {
    return this.#timers[0];
  }

  add(dueAt: number, callback: () => void): Timer {
    const timer = { dueAt, sequence: this.#sequence++, callback, position: this.#timers.length };
    this.#timers.push(timer);
    this.#settle(timer);
    return timer;
  }

  /** Ignores a timer that is no longer pending. */
  remove(timer: Timer): void {
    if (this.#timers[timer.position] !== timer) return;
    const last = this.#timers.pop();
    if (!last || last === timer) return;
    last.position = timer.position;
    this.#timers[last.position] = last;
    this.#settle(last);
  }

  #settle(timer: Timer): void {
    for (;;) {
      const parent = timer.position > 0 ? this.#timers[(timer.position - 1) >> 1] : undefined;
      const left = this.#timers[2 * timer.position + 1];
      const right = this.#timers[2 * timer.position + 2];
      const child = left && right && precedes(right, left) ? right : left;
      if (parent && precedes(timer, parent)) this.#swap(timer, parent);
      else if (child && precedes(child, timer)) this.#swap(timer, child);
      else return;
    }
  }

  #swap(a: Timer, b: Timer): void {
    [a.position, b.position] = [b.position, a.position];
    this.#timers[a.position] = a;
    this.#timers[b.position] = b;
  }
}

function precedes(a: Timer, b: Timer): boolean {
  return a.dueAt === b.dueAt ? a.sequence < b.sequence : a.dueAt < b.dueAt;
}
