import { BoundedCache } from '../bounded-cache.ts';
import * as json from '../wire/json-fields.ts';
import { ProtobufReader } from '../wire/protobuf-reader.ts';
import * as pb from '../wire/protobuf-types.ts';
import * as sieve from '../wire/sieve.ts';

/** The evidence of why a Pod is not ready. It holds nothing that a container wrote. Like Pods mostly share it. */
export interface PodDetail {
  /** Empty for a Pod without a status, which is a manifest. */
  readonly phase: string;
  /** Of the status as a whole, such as `Evicted`. */
  readonly reason: string;
  readonly message: string;
  /** What the scheduler says, if it has not placed the Pod. */
  readonly unscheduled: string;
  /** The `ContainersReady` condition's status; empty if there is none. */
  readonly containersReady: string;
  /** The readiness gates that are not `True`. */
  readonly gates: readonly { readonly type: string; readonly status: string; readonly message: string }[];
  /** Those that are not ready, init containers first. */
  readonly containers: readonly UnreadyContainer[];
}

export interface UnreadyContainer {
  readonly name: string;
  readonly image: string;
  /** An init container of a Pod that is not initialized yet. After that, a sidecar is like any other container. */
  readonly init: boolean;
  /** Why it waits, such as `CrashLoopBackOff`; empty if it does not. */
  readonly waiting: string;
  /** The kubelet's or the runtime's words. */
  readonly message: string;
  /** Its last exit, unless the Pod has been ready since. */
  readonly exit?: { readonly code: number; readonly reason: string };
}

const LONGEST_MESSAGE = 400;
/** The kubelet reports a Pod as unready within this long of a container's exit. */
const REPORT_SECONDS = 60;
/** Exits whose message is the runtime's. Any other's is the container's, and may be the tail of its log. */
const NEVER_RAN = ['StartError', 'ContainerCannotRun'];

const STATE = sieve.message({
  waiting: [1, sieve.message({ reason: [1, pb.text], message: [2, pb.text] })],
  terminated: [
    3,
    sieve.message({ exitCode: [1, pb.integer], reason: [3, pb.text], message: [4, pb.text], finishedAt: [6, pb.time] }),
  ],
});
const CONTAINERS = sieve.listOf(
  sieve.message({
    name: [1, pb.text],
    state: [2, STATE],
    lastState: [3, STATE],
    ready: [4, pb.flag],
    image: [6, pb.text],
  }),
);
const STATUS = sieve.message({
  phase: [1, pb.text],
  conditions: [2, sieve.listOf(sieve.message({ type: [1, pb.text], status: [2, pb.text], message: [6, pb.text] }))],
  message: [3, pb.text],
  reason: [4, pb.text],
  containerStatuses: [8, CONTAINERS],
  initContainerStatuses: [10, CONTAINERS],
});
const SPEC = sieve.message({ readinessGates: [28, sieve.listOf(sieve.message({ conditionType: [1, pb.text] }))] });
const POD = sieve.message({ spec: [2, SPEC], status: [3, STATUS] });

const details = new BoundedCache<PodDetail>(2 ** 18);
const byBytes = new BoundedCache<PodDetail>(2 ** 18);

export function detailFromProtobuf(bytes: Buffer, start: number, end: number, readyChangedAt: number): PodDetail {
  // `readyChangedAt` matters only beside the time of an exit, and then there is no key.
  const key = sieve.keyOf(POD, new ProtobufReader(bytes, start, end));
  const decode = (): PodDetail => detailFromJson(POD.decode(bytes, start, end), readyChangedAt);
  return key ? (byBytes.get(key) ?? byBytes.add(key, decode())) : decode();
}

export function detailFromJson(pod: json.Fields, readyChangedAt: number): PodDetail {
  const status = json.fields(pod.status, 'status');
  const conditions = json.objects(status.conditions, 'status.conditions', (each) => each);
  const condition = (type: string): { type: string; status: string; message: string } => {
    const found = conditions.find((each) => each.type === type);
    return {
      type,
      status: json.text(found?.status, 'status.conditions[].status'),
      message: clipped(found?.message, 'status.conditions[].message'),
    };
  };
  const unready = (list: unknown, field: string, init: boolean): UnreadyContainer[] =>
    json
      .objects(list, field, (each) => each)
      .filter(({ ready }) => ready !== true)
      .map((each) => containerFromJson(each, init, readyChangedAt));
  const gates = json.objects(json.fields(pod.spec, 'spec').readinessGates, 'spec.readinessGates', (gate) =>
    condition(json.text(gate.conditionType, 'spec.readinessGates[].conditionType')),
  );
  const scheduled = condition('PodScheduled');
  const detail: PodDetail = {
    phase: json.text(status.phase, 'status.phase'),
    reason: json.text(status.reason, 'status.reason'),
    message: clipped(status.message, 'status.message'),
    unscheduled: scheduled.status === 'False' ? scheduled.message : '',
    containersReady: condition('ContainersReady').status,
    gates: gates.filter((gate) => gate.status !== 'True'),
    containers: [
      ...unready(
        status.initContainerStatuses,
        'status.initContainerStatuses',
        condition('Initialized').status !== 'True',
      ).filter(({ waiting, exit }) => waiting !== '' || exit?.code !== 0),
      ...unready(status.containerStatuses, 'status.containerStatuses', false),
    ],
  };
  // Parsing makes a copy, which does not retain the rest of a clipped message.
  const key = JSON.stringify(detail);
  return details.get(key) ?? details.add(key, JSON.parse(key) as PodDetail);
}

function containerFromJson(container: json.Fields, init: boolean, readyChangedAt: number): UnreadyContainer {
  const state = json.fields(container.state, "a container status's state");
  const waiting = json.fields(state.waiting, "a container status's state.waiting");
  const reason = json.text(waiting.reason, "a container status's state.waiting.reason");
  const ended = state.terminated ?? json.fields(container.lastState, "a container status's lastState").terminated;
  const { exitCode, reason: why, message, finishedAt } = json.fields(ended, "a container status's terminated state");
  const running = reason === '' && json.isAbsent(state.terminated);
  const past =
    running &&
    (json.seconds(finishedAt, "a container status's finishedAt") || Infinity) < readyChangedAt - REPORT_SECONDS;
  const exit = {
    code: json.integer(exitCode, "a container status's exitCode") ?? 0,
    reason: json.text(why, "a container status's reason"),
  };
  // A back-off's message gives only its length and the Pod's name.
  const said = NEVER_RAN.includes(exit.reason) ? message : reason === 'CrashLoopBackOff' ? '' : waiting.message;
  return {
    name: json.text(container.name, "a container status's name"),
    image: json.text(container.image, "a container status's image"),
    init,
    waiting: reason,
    message: clipped(said, "a container status's message"),
    exit: json.isAbsent(ended) || past ? undefined : exit,
  };
}

function clipped(value: unknown, field: string): string {
  const text = json.text(value, field);
  return text.length > LONGEST_MESSAGE ? `${text.slice(0, LONGEST_MESSAGE)}…` : text;
}
