import { firstFew } from '../../base/first-few.ts';
import type { Node } from '../../kube/kinds/node.ts';
import type { Pod } from '../../kube/kinds/pod.ts';
import type { UnreadyContainer } from '../../kube/kinds/pod-detail.ts';

/** Why a Pod is not ready. The texts hold cluster data, unescaped. */
export interface Cause {
  /** One CamelCase word, from a fixed set. */
  readonly reason: keyof typeof WEIGHTS;
  /** A clause, such as `container app was OOMKilled`. */
  readonly message: string;
  /** A sentence. */
  readonly cure: string;
}

export interface RootCause extends Cause {
  /** The names of the Pods that share it. */
  readonly pods: readonly string[];
}

/** A Pod's Node: `null` if it does not exist, undefined if that is not known. */
export type NodeOf = (name: string) => Node | null | undefined;

/** A fault (2) explains more than a Pod that may yet come right (1), and that more than one that is past (0). */
const WEIGHTS = {
  NodeNotReady: 2,
  NodeMissing: 2,
  Unschedulable: 2,
  ImageMissing: 2,
  ConfigMissing: 2,
  CannotStart: 2,
  OOMKilled: 2,
  Crashed: 2,
  ReadinessProbe: 1,
  ReadinessGate: 1,
  Starting: 1,
  NotReady: 1,
  Evicted: 0,
  Finished: 0,
  Terminating: 0,
} as const;

const IMAGE_FAULTS = ['ErrImagePull', 'ImagePullBackOff', 'ErrImageNeverPull', 'InvalidImageName'];
const NO_FAULTS = ['', 'PodInitializing', 'ContainerCreating', 'CrashLoopBackOff'];

/**
 * Why these Pods of one namespace are not ready, with like causes as one: faults first, then the commonest. Ready Pods
 * are passed over. The answer does not depend on the Pods' order.
 */
export function rootCauses(pods: Iterable<Pod>, nodeOf: NodeOf = () => undefined): RootCause[] {
  const groups = new Map<string, { cause: Cause; pods: Pod[] }>();
  const unready = [...pods].filter((pod) => !pod.ready || pod.terminating || pod.finished);
  for (const pod of unready.sort((a, b) => (a.metadata.name < b.metadata.name ? -1 : 1))) {
    const cause = causeOf(pod, nodeOf(pod.nodeName));
    // What follows a colon is quoted evidence, which differs from Pod to Pod.
    const key = cause.reason.startsWith('Node') ? cause.reason : (cause.message.split(': ', 1)[0] ?? '');
    const group = groups.get(key);
    if (group) group.pods.push(pod);
    else groups.set(key, { cause, pods: [pod] });
  }
  return [...groups.values()]
    .map(({ cause, pods: sharing }) => ({
      ...(cause.reason.startsWith('Node') ? nodeCause(cause.reason === 'NodeMissing', sharing) : cause),
      pods: sharing.map(({ metadata }) => metadata.name),
    }))
    .sort((a, b) => WEIGHTS[b.reason] - WEIGHTS[a.reason] || b.pods.length - a.pods.length);
}

/** It will not pass by itself. */
export function isFault({ reason }: Cause): boolean {
  return WEIGHTS[reason] === 2;
}

/** The first few causes in one clause, such as `container app was OOMKilled (3 Pods)`. Empty if there is none. */
export function causesText(causes: readonly RootCause[]): string {
  const each = causes.map(
    ({ message, pods }) => `${message} (${pods.length > 1 ? `${pods.length} Pods` : `Pod ${pods[0]}`})`,
  );
  return firstFew(each, 3).join('; ');
}

/** The cause for one Pod that is not ready, is being deleted or has finished. */
export function causeOf(pod: Pod, node?: Node | null): Cause {
  const { detail, nodeName } = pod;
  const describe = `See kubectl describe pod ${pod.metadata.name} -n ${pod.metadata.namespace}.`;
  const cause = (reason: Cause['reason'], message: string, cure = describe): Cause => ({ reason, message, cure });
  if (pod.finished && detail?.reason === 'Evicted') return cause('Evicted', quoting('it was evicted', detail.message));
  if (!pod.finished && nodeName && (node === null || node?.ready === false)) return nodeCause(node === null, [pod]);
  if (pod.terminating) return cause('Terminating', 'it is being deleted', 'Find out why no Pod has taken its place.');
  const containers = (detail?.containers ?? []).map((container) => containerCause(container, pod, describe));
  const fault = containers.find(isFault);
  if (pod.finished) {
    const why = detail?.phase === 'Failed' ? detail.message || detail.reason || fault?.message : '';
    return cause('Finished', quoting(`its phase is ${detail?.phase ?? 'Succeeded or Failed'}`, why));
  }
  if (!nodeName && detail?.unscheduled) {
    const cure = 'Make room on a Node, or change what the Pod asks for.';
    return cause('Unschedulable', quoting('it cannot be scheduled', detail.unscheduled), cure);
  }
  // Gates such as a load balancer's stay shut until the containers are ready, so those come first.
  const container = fault ?? containers[0];
  if (container) return container;
  const gate = detail?.containersReady === 'False' ? undefined : detail?.gates[0];
  if (gate && pod.ips.length > 0) {
    const message = quoting(`readiness gate ${gate.type} is ${gate.status || 'not set'}`, gate.message);
    return cause('ReadinessGate', message, 'Look at the controller that sets this condition.');
  }
  if (pod.ips.length === 0) return cause('Starting', nodeName ? 'it has no IP address yet' : 'it is not scheduled yet');
  if (detail?.containersReady !== 'True' || node) return cause('NotReady', 'its Ready condition is not True');
  return cause('NotReady', `it is marked as not ready though its containers are: Node ${nodeName} may be down`);
}

function containerCause(container: UnreadyContainer, { metadata }: Pod, describe: string): Cause {
  const { name, image, init, waiting, message, exit } = container;
  const cause = (reason: Cause['reason'], what: string, cure = describe): Cause => ({
    reason,
    message: quoting(`${init ? 'init ' : ''}container ${name} ${what}`, message),
    cure,
  });
  const logs = `kubectl logs ${metadata.name} -n ${metadata.namespace} -c ${name}`;
  if (IMAGE_FAULTS.includes(waiting)) {
    const cure = "Correct the image's name or tag, or give the Pod an imagePullSecret.";
    return cause('ImageMissing', `cannot pull ${image ? `the image ${image}` : 'its image'}`, cure);
  }
  if (waiting === 'CreateContainerConfigError' && /not found|couldn't find|^$/.test(message)) {
    return cause(
      'ConfigMissing',
      'lacks its configuration',
      'Create the ConfigMap, Secret or key, or correct its name.',
    );
  }
  if (!NO_FAULTS.includes(waiting)) return cause('CannotStart', `cannot start (${waiting})`);
  if (exit?.reason === 'OOMKilled') {
    return cause('OOMKilled', 'was OOMKilled', 'Raise its memory limit, or make it use less.');
  }
  if (exit || waiting === 'CrashLoopBackOff') {
    const what = exit ? `exited with code ${exit.code}` : 'keeps crashing';
    return cause('Crashed', what, `See ${logs} --previous.`);
  }
  if (waiting) return cause('Starting', `is waiting (${waiting})`);
  if (init) return cause('Starting', 'has not finished', `See ${logs}.`);
  return cause('ReadinessProbe', 'runs, but has not passed its readiness or startup probe');
}

function nodeCause(missing: boolean, pods: readonly Pod[]): Cause {
  const names = [...new Set(pods.map(({ nodeName }) => nodeName))].sort();
  const [noun, is, does] = names.length > 1 ? ['Nodes', 'are', 'do'] : ['Node', 'is', 'does'];
  return {
    reason: missing ? 'NodeMissing' : 'NodeNotReady',
    message: `${noun} ${firstFew(names, 3).join(', ')} ${missing ? `${does} not exist` : `${is} not ready`}`,
    cure: missing ? 'Delete the Pods, so that they are made again.' : `See kubectl describe node ${names[0]}.`,
  };
}

function quoting(clause: string, evidence: string | undefined): string {
  return evidence ? `${clause}: ${evidence.replace(/\.$/, '')}` : clause;
}
