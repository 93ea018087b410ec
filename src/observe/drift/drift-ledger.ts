import type { Difference } from '../../endpoints/difference.ts';

interface Entry {
  difference: Difference;
  readonly since: number;
  /** It has outlasted the grace period. */
  drifting: boolean;
}

/** One actor's differences, each with its own age. Times are monotonic milliseconds. */
export class DriftLedger {
  readonly #entries = new Map<string, Entry>();

  get isEmpty(): boolean {
    return this.#entries.size === 0;
  }

  get drift(): Difference[] {
    return [...this.#entries.values()].filter(({ drifting }) => drifting).map(({ difference }) => difference);
  }

  /** When the oldest difference that is not yet drift was first seen; Infinity if there is none. */
  get pendingSince(): number {
    // Entries are in order of age.
    for (const { drifting, since } of this.#entries.values()) if (!drifting) return since;
    return Infinity;
  }

  /** Takes all the differences there are now. Returns the drift that ended, and the age of the oldest difference that did. */
  update(differences: readonly Difference[], now: number): { healed: Difference[]; endedAfterMs: number | undefined } {
    const present = new Map(differences.map((difference) => [difference.key, difference]));
    const ended = [...this.#entries.values()].filter(({ difference }) => !present.has(difference.key));
    for (const { difference } of ended) this.#entries.delete(difference.key);
    for (const [key, difference] of present) {
      const entry = this.#entries.get(key);
      if (entry) entry.difference = difference;
      else this.#entries.set(key, { difference, since: now, drifting: false });
    }
    return {
      healed: ended.filter(({ drifting }) => drifting).map(({ difference }) => difference),
      endedAfterMs: ended[0] && now - ended[0].since,
    };
  }

  /** Makes drift of the differences first seen by `cutoff`, and returns those for which that is new. */
  ripen(cutoff: number): Difference[] {
    const ripe = [...this.#entries.values()].filter(({ drifting, since }) => !drifting && since <= cutoff);
    for (const entry of ripe) entry.drifting = true;
    return ripe.map(({ difference }) => difference);
  }
}
