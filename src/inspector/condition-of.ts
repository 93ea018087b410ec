import type { Endpoint } from '../kube/kinds/endpoint-slice.ts';
import { isReady } from '../endpoints/slices/endpoint-identity.ts';

/** `draining` is terminating but still serving. */
export type Condition = 'ready' | 'not ready' | 'draining' | 'terminating';

export function conditionOf(endpoint: Endpoint): Condition {
  if (isReady(endpoint)) return 'ready';
  const { terminating, serving } = endpoint.conditions;
  return terminating ? (serving ? 'draining' : 'terminating') : 'not ready';
}
