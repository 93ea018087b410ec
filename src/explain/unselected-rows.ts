import { hasLabels, type Labels } from '../base/labels.ts';
import type { Service } from '../kube/kinds/service.ts';
import type { Row } from '../runtime/explanation.ts';
import { type Backend, labelsFor, titleOf } from './check/backend.ts';
import type { Namespace } from './check/namespace.ts';
import { asSelector } from './check/selector.ts';
import type { WiredPod } from './kinds/wired-pod.ts';
import { missingPorts } from './missing-ports.ts';
import { nearMiss } from './near-miss.ts';

/** Rows for the Pods that nearly match and, while no Pod is selected, for the templates that match or nearly do. */
export function unselectedRows(service: Service, selector: Labels, namespace: Namespace): Row[] {
  const backends = namespace.select(asSelector(selector));
  // Once a Service has what it is meant for, another Service's Pods are its siblings and no near misses.
  const isSibling = (pod: WiredPod): boolean => backends.length > 0 && namespace.servicesOf(pod).length > 0;
  const row = (name: string, reason: string, message: string | undefined): Row[] =>
    message ? [{ name, published: false, ready: false, reason, message }] : [];
  // Pods of one workload mostly share their set of labels.
  const judged = new Map<Labels, string | undefined>();
  const pods = namespace.pods.all.flatMap((pod) => {
    const { name, labels } = pod.metadata;
    if (!judged.has(labels)) judged.set(labels, nearMiss(labels, selector));
    return judged.get(labels) && !isSibling(pod) ? row(name, 'SelectorNearMiss', judged.get(labels)) : [];
  });
  if (backends.some((backend) => backend.pods.length > 0)) return pods;

  const templateRow = (backend: Backend): Row[] => {
    const { model, workload } = backend;
    const labels = labelsFor(backend, asSelector(selector));
    if (hasLabels(labels, selector)) {
      const ports = missingPorts(service, model);
      return ports
        ? row(titleOf(backend), 'PortNotFound', `in its Pod template, ${ports}`)
        : row(titleOf(backend), 'TemplateMatches', 'its Pod template matches the selector and has every named port');
    }
    const misplaced = workload && hasLabels(workload.metadata.labels, selector);
    const how =
      nearMiss(labels, selector) ??
      (misplaced && 'the labels are on the workload itself, not in spec.template.metadata.labels');
    return how && !isSibling(model) ? row(titleOf(backend), 'SelectorNearMiss', `in its Pod template, ${how}`) : [];
  };
  return pods.concat(namespace.templates.all.flatMap(templateRow));
}
