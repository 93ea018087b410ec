import { type EndpointSlice, type Endpoints, endpointsKind } from 'kube-troupe';
import {
  controllerReference,
  pack,
  planSlices,
  type SlicePlan,
  type SliceRules,
  sliceTemplate,
  TRIGGER_TIME_ANNOTATION,
  withLabels,
} from 'kube-troupe/unstable';
import { mirrorOf } from './mirror-rules.ts';

export interface MirrorPlan extends SlicePlan {
  readonly invalid: readonly string[];
}

const NOT_COPIED = {
  [TRIGGER_TIME_ANNOTATION]: undefined,
  'kubectl.kubernetes.io/last-applied-configuration': undefined,
};

/** The changes that make `slices` a mirror of the Endpoints object. */
export function planMirror(endpoints: Endpoints, slices: readonly EndpointSlice[], rules: SliceRules): MirrorPlan {
  const { namespace, name, labels, deletionTimestamp } = endpoints.metadata;
  const annotations = withLabels(endpoints.metadata.annotations, NOT_COPIED);
  const template = sliceTemplate({
    rules,
    namespace,
    service: name,
    owner: controllerReference(endpointsKind, endpoints),
    labels,
    annotations: Object.keys(annotations).length > 0 ? annotations : undefined,
  });
  const { byFamily, invalid } = mirrorOf(endpoints);
  const plan = planSlices({
    template,
    slices,
    families: ['IPv4', 'IPv6'],
    pack: (family, existing) => pack(template, byFamily.get(family) ?? [], existing),
    withoutAdding: deletionTimestamp !== undefined,
  });
  return { ...plan, invalid };
}
