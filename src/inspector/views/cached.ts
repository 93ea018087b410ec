import { SERVICE_NAME_LABEL } from '../../endpoints/slices/slice-labels.ts';
import type { Kind, View } from '../../kube/kind.ts';
import { type EndpointSlice, endpointSliceKind } from '../../kube/kinds/endpoint-slice.ts';
import type { Runtime } from '../../runtime/root/runtime.ts';

export function isCached({ pools }: Runtime, kind: Kind): boolean {
  return [...pools.values()].some(({ type }) => type.kinds.includes(kind));
}

/** By name. Empty for a kind that no type reads. */
export function cachedIn<V extends View>(runtime: Runtime, kind: Kind<V>, namespace: string): ReadonlyMap<string, V> {
  return isCached(runtime, kind) ? runtime.caches.storeOf(kind).in(namespace) : new Map();
}

export function serviceNameOf({ metadata }: EndpointSlice): string | undefined {
  return metadata.labels[SERVICE_NAME_LABEL];
}

/** Of any manager. */
export function slicesIn(runtime: Runtime, namespace: string): EndpointSlice[] {
  return [...cachedIn(runtime, endpointSliceKind, namespace).values()];
}
