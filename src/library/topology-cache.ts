import { isDeepStrictEqual } from 'node:util';
import { nodeKind } from '../kube/kinds/node.ts';
import { ZoneCapacity, type ZoneRatios } from '../endpoints/slices/hints/zone-capacity.ts';
import { type ApiObject, viewOf } from './api-object.ts';

/** Each zone's share of the cluster's CPU, for Services with the topology-mode annotation. */
export class TopologyCache {
  #capacity = new ZoneCapacity().value;

  get capacity(): ZoneRatios {
    return this.#capacity;
  }

  /**
   * Takes all Nodes. Returns whether the shares changed, in which case those Services need reconciling. A new zone
   * label also concerns the Services with Pods on that Node.
   */
  setNodes(nodes: Iterable<ApiObject>): boolean {
    const [before, total] = [this.#capacity, new ZoneCapacity()];
    for (const node of nodes) total.update(undefined, viewOf(nodeKind, node));
    this.#capacity = total.value;
    return !isDeepStrictEqual(before, this.#capacity);
  }
}
