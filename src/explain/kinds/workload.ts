import type { View } from '../../kube/kind.ts';
import * as json from '../../kube/wire/json-fields.ts';
import { METADATA } from '../../kube/wire/metadata.ts';
import * as pb from '../../kube/wire/protobuf-types.ts';
import { type CheckKind, checkKind } from './check-kind.ts';
import { isHelmTest, TEMPLATE, type WiredPod, wiredPodKind } from './wired-pod.ts';

/** Something that makes Pods. */
export interface Workload extends View {
  readonly kind: string;
  /** For a DaemonSet, the number of Nodes that it fits, once its controller has said. */
  readonly replicas: number | undefined;
  /** A Pod as it would be made, without a name or a status. It may be absent for a ReplicaSet that has a controller. */
  readonly template: WiredPod | undefined;
  /** The label keys that its controller adds to the template's. */
  readonly added: readonly string[];
  /** Its controller, as `Kind/name`. */
  readonly owner: string | undefined;
  /** The Deployment whose template a Rollout uses. */
  readonly borrows: string;
  /** The message of its `ReplicaFailure` condition. */
  readonly failure: string;
  readonly helmTest: boolean;
}

const ADDED = new Map([
  ['Deployment', ['pod-template-hash']],
  ['Rollout', ['rollouts-pod-template-hash']],
  ['StatefulSet', ['controller-revision-hash']],
  ['DaemonSet', ['controller-revision-hash']],
]);
const ROLLOUT_METADATA = ['activeMetadata', 'previewMetadata', 'stableMetadata', 'canaryMetadata'];

export function workloadKind(versions: readonly [string, ...string[]], kind: string): CheckKind<Workload> {
  return checkKind(versions, kind, `${kind.toLowerCase()}s`, (spec, object) => {
    const [metadata, status] = [json.fields(object.metadata, 'metadata'), json.fields(object.status, 'status')];
    const owners = json.objects(metadata.ownerReferences, 'metadata.ownerReferences', (each) => each);
    const owner = owners.find(({ controller }) => controller);
    const wanted = kind === 'DaemonSet' && status.observedGeneration ? status.desiredNumberScheduled : spec.replicas;
    const replicas = json.integer(wanted, 'spec.replicas');
    const job = json.fields(json.fields(spec.jobTemplate, 'spec.jobTemplate').spec, 'spec.jobTemplate.spec');
    const given = kind === 'ReplicaSet' && owner && replicas === 0 ? undefined : (spec.template ?? job.template);
    const template = json.isAbsent(given) ? undefined : wiredPodKind.fromJson(given);
    const serviceName = json.text(spec.serviceName, 'spec.serviceName');
    const failure = json.condition(status, 'ReplicaFailure');
    return {
      kind,
      replicas,
      template: template && serviceName ? { ...template, subdomain: serviceName } : template,
      added: [...(ADDED.get(kind) ?? []), ...(kind === 'Rollout' ? rolloutLabels(spec) : [])],
      owner: owner && `${String(owner.kind)}/${String(owner.name)}`,
      borrows: json.text(json.fields(spec.workloadRef, 'spec.workloadRef').name, 'spec.workloadRef.name'),
      failure: failure?.status === 'True' ? json.text(failure.message, 'status.conditions[].message') : '',
      helmTest: isHelmTest(json.fields(metadata.annotations, 'metadata.annotations')),
    };
  });
}

function rolloutLabels({ strategy }: json.Fields): string[] {
  const within = (value: unknown): json.Fields => json.fields(value, 'spec.strategy');
  return Object.values(within(strategy)).flatMap((each) =>
    ROLLOUT_METADATA.flatMap((field) => Object.keys(within(within(within(each)[field]).labels))),
  );
}

type Table = Parameters<typeof pb.message>[0];

/** A cluster keeps ten ReplicaSets for each Deployment, which as JSON would cost more than its Pods. */
function appsKind(kind: string, spec: Table, status: Table = {}): CheckKind<Workload> {
  const decoder = workloadKind(['apps/v1'], kind);
  const message = pb.message({ metadata: [1, METADATA], spec: [2, pb.message(spec)], status: [3, pb.message(status)] });
  return { ...decoder, fromProtobuf: (...span) => decoder.fromJson(message.decode(...span)) };
}

const REPLICATED: Table = { replicas: [1, pb.integer], template: [3, TEMPLATE] };
const CONDITIONS: Table = {
  conditions: [6, pb.listOf(pb.message({ type: [1, pb.text], status: [2, pb.text], message: [5, pb.text] }))],
};

const SUMMARY = pb.message({
  metadata: [1, METADATA],
  spec: [2, pb.message({ replicas: [1, pb.integer] })],
  status: [3, pb.message({ ...CONDITIONS, readyReplicas: [4, pb.integer] })],
});
const wholeReplicaSet = appsKind('ReplicaSet', REPLICATED, CONDITIONS);

/** Most have a controller, and either no replicas or Pods that stand for the template. Then that is not decoded. */
const replicaSetKind: CheckKind<Workload> = {
  ...wholeReplicaSet,
  fromProtobuf(...span) {
    const summary = SUMMARY.decode(...span);
    const view = wholeReplicaSet.fromJson(summary);
    const isTold = view.owner && (view.replicas === 0 || json.fields(summary.status, 'status').readyReplicas);
    return isTold ? view : (wholeReplicaSet.fromProtobuf?.(...span) as Workload);
  },
};

/** Those that are read from a cluster. In files, any kind with a Pod template counts. */
export const workloadKinds: readonly CheckKind<Workload>[] = [
  appsKind('Deployment', REPLICATED, CONDITIONS),
  appsKind('StatefulSet', { ...REPLICATED, serviceName: [5, pb.text] }),
  appsKind(
    'DaemonSet',
    { template: [2, TEMPLATE] },
    { desiredNumberScheduled: [3, pb.integer], observedGeneration: [5, pb.integer] },
  ),
  replicaSetKind,
  workloadKind(['argoproj.io/v1alpha1'], 'Rollout'),
  workloadKind(['batch/v1', 'batch/v1beta1'], 'CronJob'),
];
