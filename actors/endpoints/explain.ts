import { count, type Explanation, OVER_CAPACITY_ANNOTATION, type Surroundings } from 'kube-troupe/unstable';
import type { EndpointsScope } from './endpoints-planner.ts';
import { CAPACITY } from './truncate.ts';

/** The Pods are explained with the slices. This adds what is particular to the legacy object. */
export function explain({ wanted, owned }: EndpointsScope, { plan }: Surroundings): Explanation {
  const covers = ['FailedToUpdateEndpoint'];
  const planned = plan.endpoints?.create?.[0] ?? plan.endpoints?.update?.[0]?.after ?? owned.endpoints[0];
  if (!wanted || !planned?.metadata.annotations?.[OVER_CAPACITY_ANNOTATION]) return { covers };
  const message = `The legacy Endpoints object is cut off at ${count(CAPACITY)} addresses. The EndpointSlices hold them all.`;
  return { covers, findings: [{ reason: 'Truncated', message }] };
}
