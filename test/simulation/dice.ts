import { pick } from '../../src/sim/pick.ts';
import { seededRandom } from '../../src/sim/seeded-random.ts';

/** A stream of seeded choices. */
export class Dice {
  readonly random: () => number;

  constructor(seed: number) {
    this.random = seededRandom(seed);
  }

  /** A stream of its own, so that one user's appetite for numbers does not move another's. */
  fork(): Dice {
    return new Dice(this.between(0, 2 ** 31));
  }

  chance(probability: number): boolean {
    return this.random() < probability;
  }

  /** Both ends included. */
  between(least: number, most: number): number {
    return least + Math.floor(this.random() * (most - least + 1));
  }

  /** Up to `most` milliseconds, with each order of magnitude as likely as the others. */
  duration(most: number): number {
    return Math.floor((most + 1) ** this.random());
  }

  /** Undefined if there are none. */
  pick<T>(items: readonly T[]): T {
    return pick(items, this.random) as T;
  }

  some<T>(items: readonly T[], probability = 0.5): T[] {
    return items.filter(() => this.chance(probability));
  }
}
