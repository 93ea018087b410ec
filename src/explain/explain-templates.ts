import type { Service } from '../kube/kinds/service.ts';
import type { Labels } from '../kube/kind.ts';
import { hasLabels } from '../base/labels.ts';
import type { Finding, Row, Surroundings } from '../runtime/explanation.ts';
import { missingPorts } from './missing-ports.ts';
import { nearMiss } from './near-miss.ts';
import { type Workload, workloadKinds } from './workload-kinds.ts';

/** For a Service that selects no Pod: how it would fare with the Pods that the namespace's workloads make. */
export function explainTemplates(
  service: Service,
  selector: Labels,
  surroundings: Surroundings,
): { rows: Row[]; findings: Finding[] } {
  const rows: Row[] = [];
  const findings: Finding[] = [];
  for (const kind of workloadKinds) {
    for (const workload of surroundings.objects(kind).values()) {
      const judged = judge(service, selector, workload, kind.kind === 'StatefulSet');
      if (!judged) continue;
      const name = `${kind.kind}/${workload.metadata.name}`;
      rows.push({ name, published: false, ready: false, ...judged });
      if (judged.reason !== 'SelectorNearMiss' && workload.replicas === 0) {
        findings.push({ reason: 'ScaledToZero', message: `${name} would make matching Pods, but has 0 replicas.` });
      }
    }
  }
  return { rows, findings };
}

function judge(service: Service, selector: Labels, workload: Workload, isStateful: boolean): Finding | undefined {
  const { template, metadata } = workload;
  const labels = { ...template.metadata.labels, ...(isStateful && ordinalLabels(workload, selector)) };
  if (!hasLabels(labels, selector)) {
    const misplaced = hasLabels(metadata.labels, selector)
      ? 'the labels are on the workload itself, not in spec.template.metadata.labels'
      : undefined;
    const how = nearMiss(labels, selector) ?? misplaced;
    return how === undefined ? undefined : { reason: 'SelectorNearMiss', message: `in its Pod template, ${how}` };
  }
  const ports = missingPorts(service, template);
  return ports
    ? { reason: 'PortNotFound', message: `in its Pod template, ${ports}` }
    : { reason: 'TemplateMatches', message: 'its Pod template matches the selector and has every named port' };
}

/** The labels that a StatefulSet adds to the one of its Pods that the selector asks for. */
function ordinalLabels({ metadata }: Workload, selector: Labels): Labels {
  const [NAME, INDEX] = ['statefulset.kubernetes.io/pod-name', 'apps.kubernetes.io/pod-index'];
  const ordinal = /\d+$/.exec(selector[INDEX] ?? selector[NAME] ?? '')?.[0] ?? '0';
  return { [NAME]: `${metadata.name}-${ordinal}`, [INDEX]: ordinal };
}
