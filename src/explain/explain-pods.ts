import type { Endpoint } from '../kube/kinds/endpoint-slice.ts';
import { type Node, nodeKind } from '../kube/kinds/node.ts';
import type { Pod } from '../kube/kinds/pod.ts';
import type { Service } from '../kube/kinds/service.ts';
import type { Labels } from '../kube/kind.ts';
import { podEndpoint } from '../endpoints/pods/endpoints-of-pod.ts';
import { familiesOf } from '../endpoints/pods/service-traits.ts';
import type { Explanation, Finding, Row, Surroundings } from '../runtime/explanation.ts';
import type { Lookup } from '../runtime/inputs/referenced.ts';
import type { Selection } from '../runtime/inputs/selected.ts';
import { zoneOf } from '../endpoints/slices/hints/zone-capacity.ts';
import type { SlicesSummary } from '../define/endpoint-slices.ts';
import { Namespace } from './check/namespace.ts';
import { explainHints } from './explain-hints.ts';
import { isManifest } from './kinds/wired-pod.ts';
import { type Outcomes, podRow } from './pod-row.ts';
import { unselectedRows } from './unselected-rows.ts';
import { selectorText } from './wording.ts';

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
  const pods = inputs.pods.all().filter((pod) => !isManifest(pod));
  const knowsNodes = surroundings.knows(nodeKind);
  const outcomesOf = (pod: Pod): Outcomes => {
    const node = inputs.nodes.get(pod.nodeName);
    return new Map(
      familiesOf(service).map((family) => [family, podEndpoint(service, pod, family, node && zoneOf(node))]),
    );
  };
  const endpoints = (): Endpoint[] =>
    pods.flatMap((pod) => [...outcomesOf(pod).values()].filter((outcome) => typeof outcome !== 'string'));
  const summaries = Object.values(surroundings.summaries) as (Partial<SlicesSummary> | undefined)[];
  const families = summaries.flatMap((summary) => summary?.families ?? []);
  const hints = explainHints(service, families, endpoints, knowsNodes);
  return {
    // Near misses cost a pass over the namespace, and `check` asks for no rows.
    get rows(): Row[] {
      const nodeOf = (pod: Pod): Node | undefined => (knowsNodes ? inputs.nodes.get(pod.nodeName) : undefined);
      const rows = pods.map((pod) => podRow(service, pod, nodeOf(pod), outcomesOf(pod)));
      return selector ? rows.concat(unselectedRows(service, selector, new Namespace(surroundings))) : rows;
    },
    findings: pods.length > 0 ? hints : [noPodsSelected(service, selector), ...hints],
    covers,
  };
}

function noPodsSelected({ metadata }: Service, selector: Labels | undefined): Finding {
  const text = selector ? ` ${selectorText(selector)}` : '';
  return {
    reason: 'NoPodsSelected',
    message: `No Pod in namespace ${metadata.namespace} matches the selector${text}.`,
  };
}
