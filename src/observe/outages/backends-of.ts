import { type EndpointSlice, endpointSliceKind } from '../../kube/kinds/endpoint-slice.ts';
import { type Pod, podKind } from '../../kube/kinds/pod.ts';
import type { Actor } from '../../runtime/actor/actor.ts';
import type { Selection } from '../../runtime/inputs/selected.ts';

/** The name of the type's input that selects Pods, if it has one. */
export function podInputOf({ type }: Pick<Actor, 'type'>): string | undefined {
  return Object.entries(type.inputs).find(([, input]) => 'kind' in input && input.kind === podKind)?.[0];
}

export function selectedPods(actor: Actor): Pod[] {
  const input = podInputOf(actor);
  return input === undefined || actor.fault ? [] : (actor.inputs[input] as Selection<Pod>).all();
}

export function slicesOf(actor: Actor): EndpointSlice[] {
  return Object.entries(actor.type.owns).flatMap(([name, { kind }]) =>
    kind === endpointSliceKind ? (actor.objectsOf(name) as EndpointSlice[]) : [],
  );
}
