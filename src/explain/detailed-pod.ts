import { type Pod, podKind } from '../kube/kinds/pod.ts';
import type { Kind } from '../kube/kind.ts';
import * as json from '../kube/wire/json-fields.ts';
import * as pb from '../kube/wire/protobuf-types.ts';

/** The causes behind a Pod's state. No rule depends on them, so the controllers' caches do without. */
export interface PodDetail {
  phase: string;
  /** Of the status as a whole, such as `Evicted`. */
  reason: string;
  readonly gates: string[];
  readonly conditions: { type: string; status: string; message: string }[];
  /** The containers that are not ready, each with the reason for which it waits, if it does. */
  readonly unready: { name: string; waiting: string }[];
}

export interface DetailedPod extends Pod {
  /** Absent for a Pod that is ready and has an address. */
  readonly detail?: PodDetail;
}

const CONDITION = pb.message({ type: [1, pb.text], status: [2, pb.text], message: [6, pb.text] });
const STATE = pb.message({ waiting: [1, pb.message({ reason: [1, pb.text] })] });
const STATUS = pb.message({
  phase: [1, pb.text],
  conditions: [2, pb.listOf(CONDITION)],
  reason: [4, pb.text],
  containerStatuses: [8, pb.listOf(pb.message({ name: [1, pb.text], state: [2, STATE], ready: [4, pb.flag] }))],
});
const SPEC = pb.message({ readinessGates: [28, pb.listOf(pb.message({ conditionType: [1, pb.text] }))] });
const POD = pb.message({ spec: [2, SPEC], status: [3, STATUS] });

/** Decodes the same Pods as `podKind`, with detail. */
export const detailedPodKind: Kind<DetailedPod> = {
  ...podKind,
  fromJson: (object) => withDetail(podKind.fromJson(object), () => detailFromJson(json.fields(object, 'a Pod'))),
  fromProtobuf: (...span) =>
    withDetail(podKind.fromProtobuf?.(...span) as Pod, () => detailFromJson(POD.decode(...span))),
};

function withDetail(pod: Pod, detail: () => PodDetail): DetailedPod {
  return pod.ready && !pod.finished && pod.ips.length > 0 ? pod : { ...pod, detail: detail() };
}

function detailFromJson(pod: json.Fields): PodDetail {
  const status = json.fields(pod.status, 'status');
  const containers = json.objects(status.containerStatuses, 'status.containerStatuses', (each) => each);
  return {
    phase: json.text(status.phase, 'status.phase'),
    reason: json.text(status.reason, 'status.reason'),
    gates: json.objects(json.fields(pod.spec, 'spec').readinessGates, 'spec.readinessGates', ({ conditionType }) =>
      json.text(conditionType, 'spec.readinessGates[].conditionType'),
    ),
    conditions: json.objects(status.conditions, 'status.conditions', (condition) => ({
      type: json.text(condition.type, 'status.conditions[].type'),
      status: json.text(condition.status, 'status.conditions[].status'),
      message: json.text(condition.message, 'status.conditions[].message'),
    })),
    unready: containers
      .filter(({ ready }) => ready !== true)
      .map(({ name, state }) => {
        const field = 'status.containerStatuses[].state';
        const { reason } = json.fields(json.fields(state, field).waiting, `${field}.waiting`);
        return {
          name: json.text(name, 'status.containerStatuses[].name'),
          waiting: json.text(reason, `${field}.waiting.reason`),
        };
      }),
  };
}
