import type { Service } from '../../../kube/kinds/service.ts';
import type { HintPolicy } from './apply-hints.ts';
import type { ZoneRatios } from './zone-capacity.ts';

const DISTRIBUTIONS = new Map<string, HintPolicy>([
  ['PreferClose', 'sameZone'],
  ['PreferSameZone', 'sameZone'],
  ['PreferSameNode', 'sameNode'],
]);

/** Whether an annotation asks for hints in proportion to capacity. The older annotation wins. */
export function wantsAutoHints({ metadata: { annotations } }: Service): boolean {
  const mode =
    annotations?.['service.kubernetes.io/topology-aware-hints'] ?? annotations?.['service.kubernetes.io/topology-mode'];
  return mode === 'Auto' || mode === 'auto';
}

/** The `trafficDistribution` in effect: empty if it is unset, unknown or overruled by the annotation. */
export function distributionOf(service: Service): string {
  const { trafficDistribution = '' } = service.spec;
  return DISTRIBUTIONS.has(trafficDistribution) && !wantsAutoHints(service) ? trafficDistribution : '';
}

export function hintPolicyOf(service: Service, capacity: ZoneRatios | undefined): HintPolicy {
  return (wantsAutoHints(service) ? capacity : DISTRIBUTIONS.get(distributionOf(service))) ?? 'none';
}
