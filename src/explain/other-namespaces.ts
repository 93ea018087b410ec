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
  const candidates = [
    ...Array.from(storeOf(podKind).all(), (pod) => ({ kind: podKind.kind, object: pod, pod })),
    ...workloadKinds.flatMap((kind) =>
      Array.from(storeOf(kind).all(), (object) => ({ kind: kind.kind, object, pod: object.template })),
    ),
  ];
  const matches = candidates.filter(({ pod }) => hasLabels(pod.metadata.labels, selector));
  if (matches.length === 0 || matches.some(({ object }) => object.metadata.namespace === metadata.namespace)) return [];
  const names = matches.map(
    ({
      kind,
      object: {
        metadata: { namespace, name },
      },
    }) => `${kind} ${objectKey(namespace, name)}`,
  );
  const message = `The selector fits ${some(names.sort(naturalOrder))}, but a Service selects only in its own namespace.`;
  return [{ reason: 'OtherNamespace', message }];
}
