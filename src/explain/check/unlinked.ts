import { SERVICE_NAME_LABEL, SLICE_MANAGERS } from '../../endpoints/slices/slice-labels.ts';
import { addressesOf } from '../../endpoints/subsets/repack.ts';
import type { Metadata } from '../../kube/kind.ts';
import { endpointSliceKind } from '../../kube/kinds/endpoint-slice.ts';
import { endpointsKind } from '../../kube/kinds/endpoints.ts';
import { serviceKind } from '../../kube/kinds/service.ts';
import type { Finding } from '../../runtime/explanation.ts';
import { looksLike } from '../look-alike.ts';
import { managerOf } from './hand-made.ts';
import { MOST_CANDIDATES, type Namespace } from './namespace.ts';
import { about, type Problem } from './problem.ts';
import { selectorOf } from './selector.ts';

/** `SliceNotLinked`: hand-made slices and Endpoints objects that belong to no Service. */
export function unlinked(namespace: Namespace): Problem[] {
  const { source } = namespace;
  const services = source.objects(serviceKind);
  const judge = (kind: string, metadata: Metadata, linked: string | undefined): Problem[] => {
    if ((linked && services.has(linked)) || metadata.deletionTimestamp) return [];
    const unfed = namespace.once('unfed', () =>
      namespace
        .all(serviceKind)
        .filter((each) => !selectorOf(each) && each.spec.type !== 'ExternalName')
        .filter(
          ({ metadata: { name } }) => namespace.slicesOf(name).length === 0 && !source.objects(endpointsKind).has(name),
        )
        .slice(0, MOST_CANDIDATES),
    );
    const meant = unfed.find((each) => looksLike(each.metadata.name, linked ?? metadata.name))?.metadata;
    const name = meant?.name ?? 'SERVICE';
    const isSlice = kind === endpointSliceKind.kind;
    const finding: Finding = {
      severity: meant ? 'error' : linked && source.fromFiles && unfed.length === 0 ? 'info' : 'warning',
      reason: 'SliceNotLinked',
      message: `${kind} ${metadata.name} ${linked ? `is for the Service ${linked}, which is not ${source.fromFiles ? 'in the input' : 'there'}` : `lacks the label ${SERVICE_NAME_LABEL}, so it belongs to no Service`}.${meant ? ` The Service ${name} has no endpoints.` : ''}`,
      cure: isSlice ? `Label it ${SERVICE_NAME_LABEL}=${name}.` : `Name it ${meant ? name : 'as its Service'}.`,
    };
    return about(kind, metadata, [finding], meant);
  };
  const slices = namespace.all(endpointSliceKind).filter((slice) => {
    const { labels, ownerReferences } = slice.metadata;
    const isControlled =
      SLICE_MANAGERS.includes(managerOf(slice)) || ownerReferences?.some(({ controller }) => controller);
    return slice.endpoints.length > 0 && !isControlled && !labels['multicluster.kubernetes.io/service-name'];
  });
  const endpoints = namespace
    .all(endpointsKind)
    .filter(({ subsets }) => addressesOf(subsets).some(({ targetRef }) => !targetRef));
  return [
    ...slices.flatMap(({ kind, metadata }) => judge(kind, metadata, metadata.labels[SERVICE_NAME_LABEL])),
    ...endpoints.flatMap(({ kind, metadata }) => judge(kind, metadata, metadata.name)),
  ];
}
