import type { Node } from '../../../kube/kinds/node.ts';
import { Tally } from '../../../base/tally.ts';

export const ZONE_LABEL = 'topology.kubernetes.io/zone';
const CONTROL_PLANE_LABELS = ['node-role.kubernetes.io/control-plane', 'node-role.kubernetes.io/master'];

/** Empty if the Node has none. */
export function zoneOf(node: Node): string {
  return node.metadata.labels[ZONE_LABEL] ?? '';
}

/** Each zone's share of the CPU, or why that is unknown. */
export type ZoneRatios = { readonly ratios: ReadonlyMap<string, number> } | { readonly unknown: string };

/** A running total of allocatable CPU by zone, over the ready Nodes outside the control plane. */
export class ZoneCapacity {
  readonly #millis = new Tally();
  /** By name, what each Node lacks that would be counted otherwise. */
  readonly #unfit = new Map<string, string>();
  #value: ZoneRatios | undefined;

  /** Applies a Node's arrival, change or removal. Returns whether it mattered. */
  update(before: Node | undefined, after: Node | undefined): boolean {
    const [gone, come] = [counted(before), counted(after)];
    if (gone === come) return false;
    if (gone && come && zoneOf(gone) === zoneOf(come) && gone.cpuMillis === come.cpuMillis) return false;
    if (gone) this.#count(gone, -1);
    if (come) this.#count(come, 1);
    this.#value = undefined;
    return true;
  }

  get value(): ZoneRatios {
    return (this.#value ??= this.#compute());
  }

  #count(node: Node, sign: 1 | -1): void {
    const zone = zoneOf(node);
    if (zone === '' || node.cpuMillis === 0) {
      if (sign < 0) this.#unfit.delete(node.metadata.name);
      else this.#unfit.set(node.metadata.name, zone === '' ? `the label ${ZONE_LABEL}` : 'allocatable CPU');
      return;
    }
    this.#millis.add(zone, sign * node.cpuMillis);
  }

  #compute(): ZoneRatios {
    for (const [name, lack] of this.#unfit) return { unknown: `every ready Node needs ${lack}, and ${name} lacks it` };
    const zones = [...this.#millis].sort(([a], [b]) => (a < b ? -1 : 1));
    if (zones.length < 2) return { unknown: `they need ready Nodes in 2 zones or more, not ${zones.length}` };
    const total = zones.reduce((sum, [, millis]) => sum + millis, 0);
    return { ratios: new Map(zones.map(([zone, millis]) => [zone, millis / total])) };
  }
}

function counted(node: Node | undefined): Node | undefined {
  return node?.ready && !CONTROL_PLANE_LABELS.some((key) => key in node.metadata.labels) ? node : undefined;
}
