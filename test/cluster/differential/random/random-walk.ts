import { pick } from '../../../../src/sim/pick.ts';
import { seededRandom } from '../../../../src/sim/seeded-random.ts';
import type { Stage } from '../stage.ts';

/** What the walk knows of a Service, so that it asks only for changes that the server accepts. */
export interface ServiceState {
  selects: boolean;
  external: boolean;
  headless: boolean;
  /** May get the topology annotation, and so never PreferSameNode, whose hints the stock controller would leave. */
  aware: boolean;
}

/** Chooses and makes a change, and gives a line that says which; undefined if there is none of its sort to make. */
export type Move = (walk: RandomWalk) => Promise<string | undefined>;

/** A seeded sequence of changes in one namespace. */
export class RandomWalk {
  readonly pods = new Set<number>();
  readonly services = new Map<string, ServiceState>();
  readonly history: string[] = [];
  /** A Node of this walk's own. It is never ready, so it changes no other walk's zone capacity. */
  readonly node: string;
  hasNode = false;
  readonly #random: () => number;

  constructor(
    readonly stage: Stage,
    seed: number,
  ) {
    this.#random = seededRandom(seed);
    this.node = `node-of-${stage.namespace}`;
  }

  chance(probability: number): boolean {
    return this.#random() < probability;
  }

  /** Undefined if there are no items. */
  oneOf<T>(items: Iterable<T>): T {
    return pick([...items], this.#random) as T;
  }

  async take(move: Move): Promise<void> {
    const line = await move(this);
    if (line) this.history.push(line);
  }

  /** Waits until the sides are equivalent. A failure lists the changes so far. */
  async agree(): Promise<void> {
    try {
      await this.stage.agree(undefined, { nudgeStock: true });
    } catch (error) {
      throw new Error(`${(error as Error).message}\nafter:\n${this.history.join('\n')}`);
    }
  }
}
