import { aNode } from '../builders.ts';
import type { EmbeddedCluster } from '../embedded-cluster.ts';
import { DEMO_ZONES } from './demo-services.ts';

const NODES_PER_ZONE = 2;

/** The demo's Nodes, and which of their zones are down. */
export class DemoNodes {
  readonly #cluster: EmbeddedCluster;
  readonly #nodes = DEMO_ZONES.flatMap((zone) =>
    Array.from({ length: NODES_PER_ZONE }, (_, index) => ({ name: `${zone}-node-${index + 1}`, zone })),
  );
  readonly #failedZones = new Set<string>();

  constructor(cluster: EmbeddedCluster) {
    this.#cluster = cluster;
  }

  /** The names of the Nodes that are up. */
  get ready(): string[] {
    return this.#nodes.filter(({ zone }) => !this.isFailed(zone)).map(({ name }) => name);
  }

  isFailed(zone: string): boolean {
    return this.#failedZones.has(zone);
  }

  setFailed(zone: string, failed: boolean): void {
    if (failed) this.#failedZones.add(zone);
    else this.#failedZones.delete(zone);
    this.publish();
  }

  publish(): void {
    for (const { name, zone } of this.#nodes) this.#cluster.apply(aNode(name, { zone, ready: !this.isFailed(zone) }));
  }
}
