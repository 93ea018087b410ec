import type { Endpoint } from '../kube/kinds/endpoint-slice.ts';
import { type Node, nodeKind } from '../kube/kinds/node.ts';
import { type Pod, podKind } from '../kube/kinds/pod.ts';
import type { Service } from '../kube/kinds/service.ts';
import type { Labels } from '../kube/kind.ts';
import { labelOf } from '../base/labels.ts';
import { podEndpoint } from '../endpoints/pods/endpoints-of-pod.ts';
import { familiesOf } from '../endpoints/pods/service-traits.ts';
import type { Explanation, Finding, Row, Surroundings } from '../runtime/explanation.ts';
import type { Lookup } from '../runtime/inputs/referenced.ts';
import type { Selection } from '../runtime/inputs/selected.ts';
import { zoneOf } from '../endpoints/slices/hints/zone-capacity.ts';
import type { SlicesSummary } from '../define/endpoint-slices.ts';
import { explainHints } from './explain-hints.ts';
import { explainTemplates } from './explain-templates.ts';
import { nearMiss } from './near-miss.ts';
import { podRow } from './pod-row.ts';
import { count, naturalOrder, selectorText, some } from './wording.ts';

/** The rows and findings say more than these Events. */
const covers = ['FailedToUpdateEndpointSlices', 'TopologyAwareHintsDisabled'];

/**
 * The explanation for a type that publishes a Service's Pods: a row for each selected Pod, and findings
 * on hints. Given the selector's pairs, it adds the Pods that nearly match, and checks Pod templates if none does.
 */
export function explainPods(
  service: Service,
  inputs: { readonly pods: Selection<Pod>; readonly nodes: Lookup<Node> },
  surroundings: Surroundings,
  selector?: Labels,
): Explanation {
  const endpoints: Endpoint[] = [];
  const rows = inputs.pods.all().map((pod) => {
    const node = inputs.nodes.get(pod.nodeName);
    const outcomes = familiesOf(service).map((family) => {
      const outcome = podEndpoint(service, pod, family, node && zoneOf(node));
      if (typeof outcome !== 'string') endpoints.push(outcome);
      return [family, outcome] as const;
    });
    return podRow(service, pod, surroundings.knows(nodeKind) ? node : undefined, new Map(outcomes));
  });
  const summaries = Object.values(surroundings.summaries) as (Partial<SlicesSummary> | undefined)[];
  const families = summaries.flatMap((summary) => summary?.families ?? []);
  const findings = explainHints(service, families, endpoints, surroundings.knows(nodeKind));
  const neighbours = [...surroundings.objects(podKind).values()];
  const nearMisses = selector ? nearMissRows(neighbours, selector) : [];
  if (rows.length > 0) return { rows: rows.concat(nearMisses), findings, covers };

  const templates = selector ? explainTemplates(service, selector, surroundings) : { rows: [], findings: [] };
  return {
    rows: nearMisses.concat(templates.rows),
    findings: [noPodsSelected(service, neighbours, selector), ...templates.findings, ...findings],
    covers,
  };
}

function nearMissRows(pods: readonly Pod[], selector: Labels): Row[] {
  // Pods of one workload mostly share their set of labels.
  const judged = new Map<Labels, string | undefined>();
  return pods.flatMap(({ metadata: { name, labels } }) => {
    if (!judged.has(labels)) judged.set(labels, nearMiss(labels, selector));
    const message = judged.get(labels);
    return message ? [{ name, published: false, ready: false, reason: 'SelectorNearMiss', message }] : [];
  });
}

function noPodsSelected({ metadata }: Service, pods: readonly Pod[], selector: Labels | undefined): Finding {
  const reason = 'NoPodsSelected';
  const text = selector ? `the selector ${selectorText(selector)}` : 'the selector';
  if (pods.length === 0) return { reason, message: `There is no Pod in namespace ${metadata.namespace} for ${text}.` };
  const unmet = Object.entries(selector ?? {}).flatMap(([key, wanted]) => {
    const values = new Set(pods.flatMap((pod) => labelOf(pod.metadata.labels, key) ?? []));
    if (values.has(wanted)) return [];
    return [
      values.size > 0
        ? ` Their values of ${key} are: ${some([...values].sort(naturalOrder), 10)}.`
        : ` None has the label ${key}.`,
    ];
  });
  return {
    reason,
    message: `Of ${count(pods.length, 'Pod')} in namespace ${metadata.namespace}, none matches ${text}.${unmet.join('')}`,
  };
}
