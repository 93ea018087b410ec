import { type Explanation, explainPods, type Surroundings } from 'kube-troupe/unstable';
import type { ServiceScope } from './service-planner.ts';

/** The rows and findings say more than these Events. */
const covers = ['FailedToUpdateEndpointSlices', 'TopologyAwareHintsDisabled'];

export function explain({ subject, wanted, inputs }: ServiceScope, surroundings: Surroundings): Explanation {
  return subject && wanted ? { ...explainPods(subject, inputs, surroundings, subject.spec.selector), covers } : {};
}
