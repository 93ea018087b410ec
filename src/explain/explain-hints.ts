import type { Endpoint } from '../kube/kinds/endpoint-slice.ts';
import type { Service } from '../kube/kinds/service.ts';
import type { Finding } from '../runtime/explanation.ts';
import { isReady } from '../endpoints/slices/endpoint-identity.ts';
import { distributionOf, wantsAutoHints } from '../endpoints/slices/hints/hint-settings.ts';
import { ZONE_LABEL } from '../endpoints/slices/hints/zone-capacity.ts';
import type { FamilyReport } from '../endpoints/slices/plan-slices.ts';
import { count } from './wording.ts';

const DISABLED = 'TopologyAwareHintsDisabled';
const MODE = 'service.kubernetes.io/topology-mode';

/** Why hints that were asked for are off, and what would turn them on. */
export function explainHints(
  service: Service,
  families: readonly FamilyReport[],
  endpoints: () => readonly Endpoint[],
  knowsNodes: boolean,
): Finding[] {
  const findings: Finding[] = [];
  const { trafficDistribution } = service.spec;
  const { annotations = {} } = service.metadata;
  if (wantsAutoHints(service)) {
    if (trafficDistribution) {
      const message = `trafficDistribution: ${trafficDistribution} has no effect, as the topology annotation Auto overrules it.`;
      findings.push({ severity: 'warning', reason: 'TrafficDistributionIgnored', message });
    }
    if (!knowsNodes) {
      return [...findings, { reason: 'HintsUnknown', message: 'Zone hints cannot be judged without the Nodes.' }];
    }
    for (const { family, hintObstacle: obstacle } of families) {
      if (obstacle === undefined) continue;
      const cure = 'trafficDistribution: PreferClose in place of the annotation has no such condition.';
      const message = `${family} zone hints are off: ${obstacle}. Control-plane Nodes do not count.`;
      findings.push({ severity: 'warning', reason: DISABLED, message, cure });
    }
  } else if (distributionOf(service)) {
    const zoneless = new Set(endpoints().flatMap((each) => (isReady(each) && !each.zone ? [each.nodeName] : [])));
    if (knowsNodes && zoneless.size > 0) {
      const lack = `endpoints on ${count(zoneless.size, 'Node')}, such as ${[...zoneless][0] ?? 'a missing one'}, have no zone`;
      const cure = `Label the Nodes with ${ZONE_LABEL}.`;
      findings.push({
        severity: 'warning',
        reason: 'ZoneHintsIncomplete',
        message: `kube-proxy ignores the zone hints, as ${lack}.`,
        cure,
      });
    }
  } else if (trafficDistribution) {
    const message = `trafficDistribution: ${trafficDistribution} is unknown, so there are no hints. Use PreferClose.`;
    findings.push({ severity: 'warning', reason: 'TrafficDistributionIgnored', message });
  } else if (annotations[MODE] !== undefined && annotations[MODE].toLowerCase() !== 'disabled') {
    const message = `Zone hints are off: the annotation ${MODE} is "${annotations[MODE]}". Set it to "Auto", and remove any topology-aware-hints annotation.`;
    findings.push({ severity: 'warning', reason: DISABLED, message });
  }
  return findings;
}
