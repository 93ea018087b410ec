import type { ActorId } from '../../runtime/bus.ts';
import type { Entry, Note } from './entry.ts';

/** A transition of one type's chart, and how often it has been taken. */
export interface Tally {
  readonly id: string;
  count: number;
}

/** Three slots for each entry: its time, then a state and its transitions, or else a note and its size. */
type Slot = number | string | Note | Tally | readonly Tally[];

interface Trail {
  slots: Slot[];
  bytes: number;
}

/** About 25 changes. A trail may grow a quarter longer before it is cut back. */
export const ENTRIES_PER_ACTOR = 200;
export const HISTORY_BYTES: number = 4 * 2 ** 20;

/** Estimates of what V8 needs, the slack of a growing array included. */
const BYTES = { trail: 240, entry: 32, note: 80, text: 24 } as const;

/**
 * The latest entries of each actor, within one budget for all. The actors that have been quiet for longest are forgotten
 * first, half of the budget at a time, and a busy one displaces only its own entries.
 */
export class Trails {
  readonly #half: number;
  #recent = new Map<ActorId, Trail>();
  #older = new Map<ActorId, Trail>();
  #spent = 0;

  constructor(budget: number = HISTORY_BYTES) {
    this.#half = budget / 2;
  }

  /** `at` is best a small integer, which V8 stores in place. */
  step(actor: ActorId, at: number, to: string, taken: Tally | readonly Tally[]): void {
    this.#add(actor, at, to, taken, BYTES.entry);
  }

  note(actor: ActorId, at: number, note: Note): void {
    let bytes = BYTES.entry + BYTES.note;
    for (const value of Object.values(note)) if (typeof value === 'string') bytes += BYTES.text + value.length;
    this.#add(actor, at, note, bytes, bytes);
  }

  /** Oldest first, with `epoch` added to each time. */
  of(actor: ActorId, epoch: number): Entry[] {
    const { slots = [] } = this.#recent.get(actor) ?? this.#older.get(actor) ?? {};
    return Array.from({ length: slots.length / 3 }, (_, n): Entry => {
      const [at, what, taken] = slots.slice(3 * n, 3 * n + 3) as [number, string | Note, Tally | Tally[]];
      if (typeof what !== 'string') return { at: epoch + at, ...what };
      return { at: epoch + at, type: 'step', to: what, transitions: [taken].flat().map(({ id }) => id) };
    });
  }

  forget(actor: ActorId): void {
    this.#spent -= this.#recent.get(actor)?.bytes ?? 0;
    this.#recent.delete(actor);
    this.#older.delete(actor);
  }

  #add(actor: ActorId, at: number, what: Slot, detail: Slot, bytes: number): void {
    if (this.#spent > this.#half) [this.#older, this.#recent, this.#spent] = [this.#recent, new Map(), 0];
    let trail = this.#recent.get(actor);
    if (!trail) {
      trail = this.#older.get(actor) ?? { slots: [], bytes: BYTES.trail };
      this.#older.delete(actor);
      this.#recent.set(actor, trail);
      this.#spent += trail.bytes;
    }
    trail.slots.push(at, what, detail);
    const added = bytes - (trail.slots.length > 3 * 1.25 * ENTRIES_PER_ACTOR ? cut(trail) : 0);
    trail.bytes += added;
    this.#spent += added;
  }
}

/** Drops the oldest entries, and returns their size. */
function cut(trail: Trail): number {
  const dropped = trail.slots.splice(0, trail.slots.length - 3 * ENTRIES_PER_ACTOR);
  let bytes = 0;
  for (let at = 2; at < dropped.length; at += 3) {
    const detail = dropped[at];
    bytes += typeof detail === 'number' ? detail : BYTES.entry;
  }
  return bytes;
}
