import type { Endpoint } from '../../kube/kinds/endpoint-slice.ts';
import type { ObjectReference } from '../../kube/kinds/object-reference.ts';
import type { Pod } from '../../kube/kinds/pod.ts';
import type { Service } from '../../kube/kinds/service.ts';
import { familyOf } from '../../base/ip.ts';
import { podEndpoint } from './endpoints-of-pod.ts';

/** The Pods of a Service's namespace, by name. */
export interface PodLookup {
  get(name: string): Pod | undefined;
}

/** Whether a controller published the address for a Pod. One that is written by hand has no UID. */
export function isPodAddress({ targetRef }: { readonly targetRef?: ObjectReference }): boolean {
  return targetRef?.kind === 'Pod' && Boolean(targetRef.uid);
}

/**
 * What becomes of a Pod's published address while no Pod may join: its address and conditions now, or undefined if the
 * Pod is gone. A Pod that has lost its address stays listed as not ready, since it could never come back otherwise.
 */
export function followPod(
  service: Service,
  ip: string,
  targetRef: ObjectReference | undefined,
  pods: PodLookup,
): Pick<Endpoint, 'addresses' | 'conditions'> | undefined {
  const pod = pods.get(targetRef?.name ?? '');
  if (!pod || pod.finished || pod.metadata.uid !== targetRef?.uid) return undefined;
  const now = podEndpoint(service, pod, familyOf(ip), '');
  if (typeof now !== 'string') return { addresses: now.addresses, conditions: now.conditions };
  return { addresses: [ip], conditions: { ready: false, serving: false, terminating: pod.terminating } };
}
