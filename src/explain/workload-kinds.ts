import { type Pod, podKind } from '../kube/kinds/pod.ts';
import type { Kind, View } from '../kube/kind.ts';
import * as json from '../kube/wire/json-fields.ts';
import { commonMetadataFromJson } from '../kube/wire/metadata.ts';

/** Something that makes Pods. */
export interface Workload extends View {
  readonly replicas: number | undefined;
  /** A Pod as it would be made, without a name or a status. */
  readonly template: Pod;
}

export const workloadKinds: readonly Kind<Workload>[] = ['Deployment', 'StatefulSet', 'DaemonSet'].map((kind) => ({
  apiVersion: 'apps/v1',
  kind,
  plural: `${kind.toLowerCase()}s`,
  namespaced: true,
  fromJson(object) {
    const workload = json.fields(object, `a ${kind}`);
    const spec = json.fields(workload.spec, 'spec');
    return {
      metadata: commonMetadataFromJson(json.fields(workload.metadata, 'metadata')),
      replicas: json.integer(spec.replicas, 'spec.replicas'),
      template: podKind.fromJson(spec.template),
    };
  },
}));
