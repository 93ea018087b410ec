import { podKind } from '../kube/kinds/pod.ts';
import type { Service } from '../kube/kinds/service.ts';
import { objectKey } from '../kube/kind.ts';
import { hasLabels } from '../base/labels.ts';
import type { Finding } from '../runtime/explanation.ts';
import type { Inventory } from './inventory.ts';
import { naturalOrder, some } from './wording.ts';
import { workloadKinds } from './workload-kinds.ts';

/** For a Service that selects nothing: what it would select but for the namespace. Only files show other namespaces. */
export function otherNamespaces({ metadata, spec: { selector } }: Service, { storeOf }: Inventory): Finding[] {
  if (!selector) return [];
  const fitting = [
    ...Array.from(storeOf(podKind).all(), (pod) => ({ kind: podKind.kind, ...pod.metadata })),
    ...workloadKinds.flatMap((workloadKind) =>
      Array.from(storeOf(workloadKind).all(), ({ metadata, template }) => ({
        kind: workloadKind.kind,
        ...metadata,
        labels: template.metadata.labels,
      })),
    ),
  ].filter(({ labels }) => hasLabels(labels, selector));
  if (fitting.length === 0 || fitting.some(({ namespace }) => namespace === metadata.namespace)) return [];
  const names = fitting.map(({ kind, namespace, name }) => `${kind} ${objectKey(namespace, name)}`);
  const message = `The selector fits ${some(names.sort(naturalOrder))}, but a Service selects only in its own namespace.`;
  return [{ reason: 'OtherNamespace', message }];
}
