import { endpointSliceKind } from '../kube/kinds/endpoint-slice.ts';
import { nodeKind } from '../kube/kinds/node.ts';
import { podKind } from '../kube/kinds/pod.ts';
import { serviceKind } from '../kube/kinds/service.ts';
import type { Kind, View } from '../kube/kind.ts';
import { Store } from '../kube/store.ts';
import type { ActorType } from '../runtime/actor-type.ts';
import { ZONE_LABEL } from '../endpoints/slices/hints/zone-capacity.ts';
import { isCustom } from '../kube/resource-name.ts';
import type { Problem } from './check/problem.ts';
import type { Place } from './files/file-error.ts';
import { wiredPodKind } from './kinds/wired-pod.ts';
import { wiredServiceKind } from './kinds/wired-service.ts';
import type { Workload } from './kinds/workload.ts';
import type { World } from './world.ts';

/** The kind to decode with for checks. A plan does without, as it prints views as the objects to write. */
export function wired(kind: Kind): Kind {
  return kind === podKind ? wiredPodKind : kind === serviceKind ? wiredServiceKind : kind;
}

/** Objects that were read once, from a cluster or from files, in the stores that actors expect. */
export class Inventory implements World {
  readonly fromFiles: boolean;
  /** The server's refusals to show a kind. */
  readonly forbidden = new Map<Kind, string>();
  /** What came up in reading. */
  readonly notes: Problem[] = [];
  readonly otherWorkloadKinds: Kind<Workload>[] = [];
  readonly #namespace: string;
  readonly #stores = new Map<Kind, Store>();
  readonly #known = new Set<Kind>();
  readonly #places = new Map<string, Place>();

  /** `namespace` is the only one that was read, if there is one. */
  constructor({ fromFiles = false, namespace = '' } = {}) {
    this.fromFiles = fromFiles;
    this.#namespace = namespace;
  }

  readonly storeOf = <V extends View>(kind: Kind<V>): Store<V> => {
    if (!this.#stores.has(kind)) this.#stores.set(kind, new Store<View>(kind));
    return this.#stores.get(kind) as Store<V>;
  };

  readonly knows = (kind: Kind): boolean => this.#known.has(kind);

  hasRead(namespace: string): boolean {
    return this.#namespace === '' || namespace === this.#namespace;
  }

  /** Those that hold an object. */
  namespaces(): string[] {
    const names = new Set<string>();
    for (const store of this.#stores.values()) for (const { metadata } of store.all()) names.add(metadata.namespace);
    return [...names].filter(Boolean);
  }

  add(kind: Kind, views: Iterable<View>): void {
    this.#known.add(kind);
    for (const view of views) this.storeOf(kind).put(view);
  }

  place({ kind }: Kind, { metadata }: View, place: Place): void {
    this.#places.set(`${kind}/${metadata.namespace}/${metadata.name}`, place);
  }

  placeOf(object: Problem['object']): Place | undefined {
    return object && this.#places.get(`${object.kind}/${object.namespace}/${object.name}`);
  }

  /** False for an optional type none of whose custom kinds was read: it would take all its objects for unwanted. */
  readonly serves = ({ optional, kinds }: ActorType): boolean => {
    const custom = kinds.filter(isCustom);
    return !optional || custom.length === 0 || custom.some(this.knows);
  };

  /** Gives every Pod a Node, in the zone that the published slices tell, if any. Nodes still count as unknown. */
  assumeNodes(): void {
    const zones = new Map<string, string>();
    for (const { endpoints } of this.storeOf(endpointSliceKind).all()) {
      for (const { nodeName, zone } of endpoints) if (nodeName && zone) zones.set(nodeName, zone);
    }
    // The empty name serves hand-typed Pods that name no Node.
    for (const name of new Set(Array.from(this.storeOf(podKind).all(), ({ nodeName }) => nodeName))) {
      const labels = zones.has(name) ? { [ZONE_LABEL]: zones.get(name) } : {};
      this.storeOf(nodeKind).put(nodeKind.fromJson({ metadata: { name, labels } }));
    }
  }
}
