import { pick } from '../../../../src/sim/pick.ts';
import { seededRandom } from '../../../../src/sim/seeded-random.ts';
import { MANAGED_BY, POD_SLICES, SERVICE_NAME } from '../../../oracle/snapshot.ts';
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

const unlessGone = (error) => (error.message.includes('answered 404') ? undefined : Promise.reject(error));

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
    await this.#clearLeftovers();
    try {
      await this.stage.agree(undefined, { nudgeStock: true });
    } catch (error) {
      throw new Error(`${(error as Error).message}\nafter:\n${this.history.join('\n')}`);
    }
  }

  /** Leftovers follow their Pods under troupe alone, so the sides can agree only without them. */
  async #clearLeftovers(): Promise<void> {
    const frozen = [...this.services].filter(([, { selects, external }]) => !selects || external).map(([name]) => name);
    await this.stage.each(async (api, ns) => {
      for (const { metadata } of await api.list('endpointslices', ns)) {
        const left = metadata.labels[MANAGED_BY] === POD_SLICES && frozen.includes(metadata.labels[SERVICE_NAME]);
        if (left) await api.delete('endpointslices', ns, metadata.name).catch(unlessGone);
      }
      for (const { metadata } of await api.list('endpoints', ns)) {
        const left = metadata.labels?.['endpoints.kubernetes.io/managed-by'] && frozen.includes(metadata.name);
        if (left) await api.delete('endpoints', ns, metadata.name).catch(unlessGone);
      }
    });
  }
}
