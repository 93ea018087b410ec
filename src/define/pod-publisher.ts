import type { EndpointSlice } from '../kube/kinds/endpoint-slice.ts';
import { type Node, nodeKind } from '../kube/kinds/node.ts';
import { type Pod, podKind } from '../kube/kinds/pod.ts';
import type { Service } from '../kube/kinds/service.ts';
import type { Labels } from '../kube/kind.ts';
import { TriggerTime } from '../endpoints/pods/trigger-time.ts';
import { aggregate } from '../runtime/inputs/aggregate.ts';
import type { Input } from '../runtime/inputs/input.ts';
import { lookedUp } from '../runtime/inputs/looked-up.ts';
import { type Lookup, referenced } from '../runtime/inputs/referenced.ts';
import { type SelectedInput, selected } from '../runtime/inputs/selected.ts';
import type { Changes, Scope } from '../runtime/actor/scope.ts';
import { wantsAutoHints } from '../endpoints/slices/hints/hint-settings.ts';
import { ZoneCapacity, type ZoneRatios, zoneOf } from '../endpoints/slices/hints/zone-capacity.ts';
import { type ServicePlan, ServiceSlices } from '../endpoints/slices/service-slices.ts';
import type { SliceRules } from '../endpoints/slices/slice-template.ts';

export type PodInputs = {
  readonly pods: SelectedInput<Service, Pod>;
  readonly nodes: Input<Service, Lookup<Node>>;
  readonly capacity: Input<Service, ZoneRatios | undefined>;
  /** For frozen slices. */
  readonly listed: Input<Service, Lookup<Pod>>;
};

const capacity: PodInputs['capacity'] = aggregate(nodeKind, {
  create: () => new ZoneCapacity(),
  neededBy: wantsAutoHints,
});

/** Everything that the slices of a Service's Pods depend on. */
export function podInputs(selectorOf: (service: Service) => Labels | string | undefined): PodInputs {
  const pods = selected(podKind, selectorOf);
  return {
    pods,
    nodes: referenced(nodeKind, { from: pods, name: (pod) => pod.nodeName, reads: zoneOf }),
    capacity,
    listed: lookedUp(podKind),
  };
}

/** One actor's memory for publishing Pods as slices. It looks only at the Pods that changed. */
export class PodPublisher {
  readonly #rules: SliceRules;
  #slices: ServiceSlices | undefined;
  #triggerTime: TriggerTime | undefined;

  constructor(rules: SliceRules) {
    this.#rules = rules;
  }

  plan(
    service: Service,
    inputs: Scope<Service, PodInputs>['inputs'],
    changes: Changes<PodInputs>,
    slices: readonly EndpointSlice[],
  ): ServicePlan {
    const { pods } = inputs;
    if (!this.#triggerTime || this.#slices?.service.metadata.uid !== service.metadata.uid) {
      this.#triggerTime = new TriggerTime(service);
    }
    if (changes.subject || !this.#slices) {
      const all = pods.all();
      this.#slices = new ServiceSlices(service, this.#rules);
      for (const { metadata } of all) this.#slices.touch(metadata.name);
      this.#triggerTime.observeAll(all);
    } else {
      for (const name of changes.inputs.pods ?? []) {
        this.#slices.touch(name);
        this.#triggerTime.observe(name, pods.get(name));
      }
    }
    return this.#slices.plan({ ...inputs, slices, triggerTime: this.#triggerTime.value });
  }

  /** The last plan was carried out, by us or by whoever we observe. */
  published(): void {
    this.#triggerTime?.published();
  }
}
