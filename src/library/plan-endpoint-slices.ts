import { finish } from '../base/steps.ts';
import { InputError } from '../base/input-error.ts';
import { type EndpointSlice, endpointSliceKind } from '../kube/kinds/endpoint-slice.ts';
import { type Node, nodeKind } from '../kube/kinds/node.ts';
import { podKind } from '../kube/kinds/pod.ts';
import { type Service, serviceKind } from '../kube/kinds/service.ts';
import { timestamp } from '../kube/wire/timestamp.ts';
import { isLabelValue, LABEL_NAME_RULE } from '../base/label-selector.ts';
import { type Write, writesOf } from '../kube/changeset.ts';
import { endpointsOfPod, type Refusal } from '../endpoints/pods/endpoints-of-pod.ts';
import { familiesOf } from '../endpoints/pods/service-traits.ts';
import { hintPolicyOf } from '../endpoints/slices/hints/hint-settings.ts';
import { Packer } from '../endpoints/slices/packer.ts';
import { planSlices, type SlicePlan } from '../endpoints/slices/plan-slices.ts';
import { serviceOfSlice } from '../endpoints/slices/slice-labels.ts';
import { serviceTemplate } from '../endpoints/slices/service-template.ts';
import type { SliceManifest, SliceRules } from '../endpoints/slices/slice-template.ts';
import { orderSliceWrites } from '../endpoints/slices/write-order.ts';
import { type ApiObject, keyOf, viewOf } from './api-object.ts';
import type { TopologyCache } from './topology-cache.ts';

export interface PlanOptions {
  /** The value of the managed-by label. Slices with another value are ignored. */
  readonly controllerName: string;
  /** The Node of this name, if there is one. */
  readonly nodeLookup: (name: string) => ApiObject | null | undefined;
  /** From 1 to 1,000. Default: 100. */
  readonly maxEndpointsPerSlice?: number;
  /** Without one, the topology-mode annotation yields no hints. */
  readonly topologyCache?: TopologyCache | null;
  /** Obey `spec.trafficDistribution`. Default: false. */
  readonly trafficDistribution?: boolean;
}

export interface EndpointSlicePlan {
  /** In an order in which no ready endpoint drops out. Each counts on those before it. */
  readonly writes: readonly Write<EndpointSlice, SliceManifest>[];
  /** The Pods that are left out for a fault. */
  readonly refused: readonly { readonly name: string; readonly reason: 'InvalidIP' | 'NodeMissing' }[];
}

/** A Date or RFC 3339. */
export type Time = Date | string | null | undefined;

const MOST_ENDPOINTS = 1000;

/** The writes that make the Service's slices publish these Pods. It changes nothing and keeps nothing. */
export function planEndpointSlices(
  options: PlanOptions,
  service: ApiObject,
  pods: readonly ApiObject[],
  existingSlices: readonly ApiObject[],
  triggerTime?: Time,
): EndpointSlicePlan {
  const { changeset, refused } = planService(options, service, pods, existingSlices, triggerTime);
  const writes = writesOf(orderSliceWrites(changeset, rulesOf(options)));
  return {
    // The delete of a slice that was just emptied needs its new resourceVersion, and so waits for the next plan.
    writes: writes.filter(({ before }, at) => !before || before !== writes[at - 1]?.after),
    refused: refused.map(({ name, reason }) => ({ name, reason })),
  };
}

/** Runs the Service actor's engine once, from scratch. */
export function planService(
  options: PlanOptions,
  object: ApiObject,
  podObjects: readonly ApiObject[],
  existingSlices: readonly ApiObject[],
  triggerTime: Time,
): SlicePlan & { readonly service: Service; readonly refused: readonly Refusal[] } {
  const rules = rulesOf(options);
  const service = serviceOf(object, options);
  const pods = new Map(podObjects.map((pod) => viewOf(podKind, pod)).map((pod) => [pod.metadata.name, pod]));
  const nodes = new Map<string, Node>();
  for (const name of new Set([...pods.values()].map(({ nodeName }) => nodeName))) {
    const node = name && options.nodeLookup(name);
    if (node) nodes.set(name, viewOf(nodeKind, node));
  }
  const slices = existingSlices
    .map((slice) => viewOf(endpointSliceKind, slice))
    .filter((slice) => {
      const { namespace, name } = serviceOfSlice(slice, rules.managedBy) ?? {};
      return namespace === service.metadata.namespace && name === service.metadata.name;
    });

  const refused: Refusal[] = [];
  const endpoints = [...pods.values()].flatMap((pod) =>
    endpointsOfPod(service, pod, nodes.get(pod.nodeName) ?? null, refused),
  );
  const [template, families] = [serviceTemplate(service, rules), familiesOf(service)];
  const plan = finish(
    planSlices({
      template,
      slices,
      families,
      pack: new Packer(template, endpoints, families).pack,
      placeholder: true,
      hints: hintPolicyOf(service, options.topologyCache?.capacity),
      triggerTime: stampOf(triggerTime),
      withoutAdding: service.metadata.deletionTimestamp !== undefined,
    }),
  );
  return { ...plan, service, refused };
}

/** Throws if an option is out of bounds. */
export function rulesOf({ controllerName: managedBy, maxEndpointsPerSlice: limit = 100 }: PlanOptions): SliceRules {
  if (!managedBy || !isLabelValue(managedBy)) {
    throw new InputError(`controllerName must be a label value (${LABEL_NAME_RULE}), not ${JSON.stringify(managedBy)}`);
  }
  if (!Number.isInteger(limit) || limit < 1 || limit > MOST_ENDPOINTS) {
    throw new InputError(`maxEndpointsPerSlice must be a whole number from 1 to ${MOST_ENDPOINTS}, not ${limit}`);
  }
  return { managedBy, limit };
}

function serviceOf(object: ApiObject, { trafficDistribution }: PlanOptions): Service {
  const service = viewOf(serviceKind, object);
  const lacking = (['name', 'namespace', 'uid'] as const).find((field) => service.metadata[field] === '');
  if (lacking) {
    throw new InputError(`Service ${keyOf(object)} lacks metadata.${lacking}; pass it as the API server returned it`);
  }
  return trafficDistribution ? service : { ...service, spec: { ...service.spec, trafficDistribution: undefined } };
}

function stampOf(time: Time): string | undefined {
  if (!time) return undefined;
  const ms = new Date(time).getTime();
  if (Number.isNaN(ms)) throw new InputError(`triggerTime must be a Date or RFC 3339, not "${String(time)}"`);
  return timestamp(ms);
}
