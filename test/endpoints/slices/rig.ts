import { type Node, nodeKind } from '../../../src/kube/kinds/node.ts';
import { type Pod, podKind } from '../../../src/kube/kinds/pod.ts';
import { serviceKind } from '../../../src/kube/kinds/service.ts';
import {
  aNode,
  aPod,
  aService,
  type NodeOptions,
  type PodOptions,
  type ServiceOptions,
} from '../../../src/sim/builders.ts';
import { ZoneCapacity } from '../../../src/endpoints/slices/hints/zone-capacity.ts';
import { finish } from '../../../src/base/steps.ts';
import { Keyed } from '../../../src/base/keyed.ts';
import { endpointsOfPod } from '../../../src/endpoints/pods/endpoints-of-pod.ts';
import { familiesOf } from '../../../src/endpoints/pods/service-traits.ts';
import { hintPolicyOf } from '../../../src/endpoints/slices/hints/hint-settings.ts';
import { Packer } from '../../../src/endpoints/slices/packer.ts';
import { planSlices } from '../../../src/endpoints/slices/plan-slices.ts';
import { serviceTemplate } from '../../../src/endpoints/slices/service-template.ts';
import { orderSliceWrites } from '../../../src/endpoints/slices/write-order.ts';
import { type Json, POD_SLICES, type Snapshot } from '../../oracle/snapshot.ts';
import { SliceStore } from './slice-store.ts';

export const AUTO = { 'service.kubernetes.io/topology-mode': 'Auto' };

export type Settings = ServiceOptions & { limit?: number; uid?: string; deleting?: boolean };

const withMetadata = (object: Json, more: Json): Json => ({ ...object, metadata: { ...object.metadata, ...more } });

/** The Service `web` with its Pods, Nodes and slices, and one long-lived planner that is told of each change. */
export class Rig {
  readonly store = new SliceStore();
  readonly pods = new Map<string, Pod>();
  readonly nodes = new Map<string, Node>();
  readonly #capacity = new ZoneCapacity();
  readonly #wireNodes = new Map<string, Json>();
  #wireService: Json;
  #planner!: Json;
  settings: Settings = {};

  constructor(settings: Settings = {}, nodes: Record<string, NodeOptions> = { 'node-1': {} }) {
    this.configure(settings);
    for (const [name, options] of Object.entries(nodes)) this.setNode(name, options);
  }

  get rules() {
    return { managedBy: POD_SLICES, limit: this.settings.limit ?? 100 };
  }

  get sizes(): number[] {
    return this.store.all.map(({ endpoints }) => endpoints.length).sort((a, b) => a - b);
  }

  get endpoints() {
    return this.store.all.flatMap(({ endpoints }) => endpoints);
  }

  configure(changes: Settings): void {
    const { uid = 'uid-web', deleting, ...options } = (this.settings = { ...this.settings, ...changes });
    const service = aService('web', { ipFamilies: ['IPv4'], ...options });
    this.#wireService = withMetadata(
      { ...service, spec: { ...service.spec, clusterIP: service.spec?.clusterIP ?? '10.96.0.1' } },
      { uid, deletionTimestamp: deleting ? '2025-01-01T00:00:00Z' : undefined },
    );
    this.#planner = this.#newPlanner();
  }

  /** Pod `web-N` has the addresses 10.0.x.y and fd00::N. */
  setPod(id: number, options: (PodOptions & { uid?: string; terminating?: boolean }) | undefined): void {
    const name = `web-${id}`;
    this.#planner.touch(name);
    if (!options) return void this.pods.delete(name);
    const pod = aPod(name, { ips: [`10.0.${id >> 8}.${id & 255}`, `fd00::${id + 1}`], ...options });
    const deletionTimestamp = options.terminating ? '2025-01-01T00:00:00Z' : undefined;
    this.pods.set(name, podKind.fromJson(withMetadata(pod, { uid: options.uid ?? `uid-${name}`, deletionTimestamp })));
  }

  /** Sets the Pods `from` to `to - 1`, or with `null` removes them. */
  setPods(from: number, to: number, options: PodOptions | null = {}): void {
    for (let id = from; id < to; id++) this.setPod(id, options ?? undefined);
  }

  setNode(name: string, options: NodeOptions | undefined): void {
    const wire = options && aNode(name, options);
    const node = wire && nodeKind.fromJson(wire);
    this.#capacity.update(this.nodes.get(name), node);
    if (node) this.nodes.set(name, node);
    else this.nodes.delete(name);
    this.#wireNodes.set(name, wire);
    for (const [podName, pod] of this.pods) if (pod.nodeName === name) this.#planner.touch(podName);
  }

  plan(triggerTime?: string) {
    const { pods, nodes, store } = this;
    return this.#planner.plan({ pods, nodes, capacity: this.#capacity.value, slices: store.all, triggerTime });
  }

  /** The plan of a process that has just started. */
  planFromScratch(store: SliceStore) {
    const capacity = new ZoneCapacity();
    for (const node of this.nodes.values()) capacity.update(undefined, node);
    return this.#newPlanner().plan({ pods: this.pods, nodes: this.nodes, capacity: capacity.value, slices: store.all });
  }

  /** Makes a plan's writes, and returns their verbs. */
  sync(plan = this.plan(), store = this.store): string[] {
    const verbs: string[] = [];
    for (const sequence of orderSliceWrites(plan.changeset, this.rules)) {
      for (let step = sequence.next(); !step.done; step = sequence.next(store.apply(step.value)))
        verbs.push(step.value.verb);
    }
    return verbs;
  }

  snapshot(endpointslices: Json[]): Snapshot {
    const nodes = [...this.#wireNodes.values()].filter(Boolean);
    return { services: [this.#wireService], pods: [], nodes, endpoints: [], endpointslices };
  }

  #newPlanner() {
    const service = serviceKind.fromJson(this.#wireService);
    const [template, families, endpoints] = [
      serviceTemplate(service, this.rules),
      familiesOf(service),
      new Keyed<Json>(),
    ];
    const { pack } = new Packer(template, endpoints, families);
    const touched = new Set(this.pods.keys());
    const plan = ({ pods, nodes, capacity, slices, triggerTime }: Json) => {
      const refused = [];
      for (const name of touched) {
        const pod = pods.get(name);
        if (pod) endpoints.set(name, endpointsOfPod(service, pod, nodes.get(pod.nodeName) ?? null, refused));
        else endpoints.delete(name);
      }
      touched.clear();
      const [hints, withoutAdding] = [
        hintPolicyOf(service, capacity),
        service.metadata.deletionTimestamp !== undefined,
      ];
      return {
        ...finish(
          planSlices({ template, slices, families, pack, placeholder: true, hints, triggerTime, withoutAdding }),
        ),
        refused,
      };
    };
    return { touch: (name) => touched.add(name), plan };
  }
}
