import type { EndpointSlice } from '../../kube/kinds/endpoint-slice.ts';
import type { Node } from '../../kube/kinds/node.ts';
import type { Pod } from '../../kube/kinds/pod.ts';
import type { Service } from '../../kube/kinds/service.ts';
import { type Exclusion, podEndpoint } from '../pods/pod-endpoint.ts';
import { portResolver } from '../pods/port-resolver.ts';
import { familiesOf } from '../pods/service-traits.ts';
import { FamilyLedger } from './family-ledger.ts';
import { hintPolicyOf } from './hints/hint-settings.ts';
import { type ZoneRatios, zoneOf } from './hints/zone-capacity.ts';
import type { Wanted } from './pack.ts';
import { planSlices, type SlicePlan } from './plan-slices.ts';
import { serviceTemplate } from './service-template.ts';
import type { SliceRules, SliceTemplate } from './slice-template.ts';

export interface ServiceState {
  /** The selected Pods by name. */
  readonly pods: { get(name: string): Pod | undefined };
  readonly nodes: { get(name: string): Node | undefined };
  /** Without it, the topology-mode annotation is ignored. */
  readonly capacity: ZoneRatios | undefined;
  readonly slices: readonly EndpointSlice[];
  readonly triggerTime?: string;
}

/** A selected Pod that is left out for a fault, rather than in the ordinary course of its life. */
export interface RefusedPod {
  readonly pod: Pod;
  readonly reason: Extract<Exclusion, 'InvalidIP' | 'NodeMissing'>;
}

export interface ServicePlan extends SlicePlan {
  /** Among the Pods that this plan looked at. */
  readonly refused: readonly RefusedPod[];
}

/** Plans the slices of one version of a Service, again and again, in time proportional to the Pods that changed. */
export class ServiceSlices {
  readonly service: Service;
  readonly #template: SliceTemplate;
  readonly #ledgers: ReadonlyMap<string, FamilyLedger>;
  readonly #portsOf: ReturnType<typeof portResolver>;

  constructor(service: Service, rules: SliceRules) {
    this.service = service;
    this.#template = serviceTemplate(service, rules);
    this.#ledgers = new Map(familiesOf(service).map((family) => [family, new FamilyLedger()]));
    this.#portsOf = portResolver(service);
  }

  /** The Pod or its Node may have changed, or it joined or left. Every selected Pod is touched before the first plan. */
  touch(podName: string): void {
    for (const ledger of this.#ledgers.values()) ledger.touch(podName);
  }

  plan({ pods, nodes, capacity, slices, triggerTime }: ServiceState): ServicePlan {
    const refused = new Map<string, RefusedPod>();
    const wantedOf = (name: string, family: string): Wanted | undefined => {
      const pod = pods.get(name);
      if (!pod) return undefined;
      const node = nodes.get(pod.nodeName);
      const endpoint = podEndpoint(this.service, pod, family, node && zoneOf(node));
      if (typeof endpoint !== 'string') return { endpoint, ports: this.#portsOf(pod) };
      if (endpoint === 'InvalidIP' || endpoint === 'NodeMissing') refused.set(name, { pod, reason: endpoint });
      return undefined;
    };
    const plan = planSlices({
      template: this.#template,
      slices,
      families: [...this.#ledgers.keys()],
      pack: (family, existing) =>
        (this.#ledgers.get(family) ?? new FamilyLedger()).pack(this.#template, existing, (name) =>
          wantedOf(name, family),
        ),
      placeholder: true,
      hints: hintPolicyOf(this.service, capacity),
      triggerTime,
      withoutAdding: this.service.metadata.deletionTimestamp !== undefined,
    });
    return { ...plan, refused: [...refused.values()] };
  }
}
