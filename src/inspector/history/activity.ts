import type { ActorId } from '../../runtime/bus.ts';
import type { Note } from './entry.ts';

export interface Happening {
  readonly at: number;
  readonly actor: ActorId;
  readonly note: Note;
}

const SECONDS = 60;
const HAPPENINGS = 12;

/** Over all actors: the writes in each second of the last minute, and the latest few happenings. */
export class Activity {
  readonly #writes = new Uint32Array(SECONDS + 1);
  readonly #latest: Happening[] = [];
  #second = 0;

  /** Newest first. */
  get latest(): readonly Happening[] {
    return this.#latest.toReversed();
  }

  add(happening: Happening): void {
    if (this.#latest.push(happening) > HAPPENINGS) this.#latest.shift();
  }

  /** Times are in milliseconds, and never go back. */
  countWrite(at: number): void {
    const slot = this.#advance(at);
    this.#writes[slot] = (this.#writes[slot] ?? 0) + 1;
  }

  /** Whole seconds only, oldest first. */
  writesPerSecond(now: number): number[] {
    const current = this.#advance(now);
    const all = [...this.#writes.subarray(current + 1), ...this.#writes.subarray(0, current)];
    return all.slice(Math.max(0, SECONDS - this.#second));
  }

  /** Returns the slot for that time. */
  #advance(at: number): number {
    const second = Math.floor(at / 1000);
    for (let next = Math.max(this.#second + 1, second - SECONDS); next <= second; next++) {
      this.#writes[next % (SECONDS + 1)] = 0;
    }
    this.#second = second;
    return second % (SECONDS + 1);
  }
}
