import { type Pod, podKind } from '../kube/kinds/pod.ts';
import type { Kind } from '../kube/kind.ts';
import * as json from '../kube/wire/json-fields.ts';
import { ProtobufReader } from '../kube/wire/protobuf-reader.ts';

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

/** Decodes the same Pods as `podKind`, with detail. */
export const detailedPodKind: Kind<DetailedPod> = {
  ...podKind,
  fromJson: (object) => withDetail(podKind.fromJson(object), () => detailFromJson(json.fields(object, 'a Pod'))),
  fromProtobuf: (bytes, start, end) =>
    withDetail(podKind.fromProtobuf?.(bytes, start, end) as Pod, () =>
      detailFromProtobuf(new ProtobufReader(bytes, start, end)),
    ),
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

function detailFromProtobuf(pod: ProtobufReader): PodDetail {
  const detail: PodDetail = { phase: '', reason: '', gates: [], conditions: [], unready: [] };
  while (pod.next()) {
    if (pod.field === 2) for (const spec = pod.message(); spec.seek(28); ) detail.gates.push(spec.wrappedText());
    if (pod.field !== 3) continue;
    for (const status = pod.message(); status.next(); ) {
      if (status.field === 1) detail.phase = status.text();
      else if (status.field === 4) detail.reason = status.text();
      else if (status.field === 2) {
        detail.conditions.push({ type: textAt(status, 1), status: textAt(status, 2), message: textAt(status, 6) });
      } else if (status.field === 8) {
        const container = status.message();
        if (container.seek(4) && container.flag()) continue;
        detail.unready.push({ name: textAt(status, 1), waiting: textAt(status, 2, 1, 1) });
      }
    }
  }
  return detail;
}

/** The text at a path of field numbers under the reader's current field; empty if there is none. */
function textAt(reader: ProtobufReader, ...path: number[]): string {
  let inner = reader;
  for (const field of path) {
    inner = inner.message();
    if (!inner.seek(field)) return '';
  }
  return inner.text();
}
