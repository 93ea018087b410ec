import { podEndpoint } from '../../endpoints/pods/endpoints-of-pod.ts';
import { causesText, isFault, type NodeOf, type RootCause, rootCauses } from '../../endpoints/pods/root-cause.ts';
import { familiesOf, isHeadless } from '../../endpoints/pods/service-traits.ts';
import { MANAGED_BY_LABEL, POD_SLICES_MANAGER } from '../../endpoints/slices/slice-labels.ts';
import { nodeKind } from '../../kube/kinds/node.ts';
import { type Pod, podKind } from '../../kube/kinds/pod.ts';
import type { Finding } from '../../runtime/explanation.ts';
import { count } from '../wording.ts';
import { type Backend, isJob, titleOf, titlesOf } from './backend.ts';
import { readyIn } from './published.ts';
import type { Subject } from './subject.ts';
import { portsOf } from './target-ports.ts';

const REASON = 'NoReadyEndpoints';

/** The Pods that should serve it. Failed ones count while no other has taken their place. */
export function podsOf({ meant, backends }: Subject): Pod[] {
  const running = meant.flatMap(({ pods }) => pods).filter(({ finished }) => !finished);
  return running.length > 0 ? running : backends.flatMap((each) => (isJob(each) ? [] : each.pods));
}

/** Those that are ready, and endpoints. */
export function servingOf(subject: Subject): Pod[] {
  const { service } = subject;
  const nodeOf = nodesOf(subject);
  const isEndpoint = (pod: Pod, family: string): boolean =>
    typeof podEndpoint(service, pod, family, nodeOf(pod.nodeName) === null ? undefined : '') !== 'string';
  return podsOf(subject).filter(
    (pod) => pod.ready && !pod.terminating && familiesOf(service).some((family) => isEndpoint(pod, family)),
  );
}

/** Ready endpoints that do not come from its selector, such as another cluster's or a fallback's. */
export function readyElsewhere({ service, namespace, backends }: Subject): number {
  const own = new Set(backends.flatMap(({ pods }) => pods.map(({ metadata }) => metadata.name)));
  const others = namespace
    .slicesOf(service.metadata.name)
    .filter(({ metadata }) => metadata.labels[MANAGED_BY_LABEL] !== POD_SLICES_MANAGER)
    .map((slice) => ({
      ...slice,
      endpoints: slice.endpoints.filter(({ targetRef }) => !own.has(targetRef?.name ?? '')),
    }));
  return readyIn(others);
}

function nodesOf({ world }: Subject): NodeOf {
  return (name) => (world.knows(nodeKind) ? (world.storeOf(nodeKind).get('', name) ?? null) : undefined);
}

/** `NoReadyEndpoints`, `Degraded`, `ScaledToZero` and `PeersUndiscoverable`, for a Service that selects something. */
export function readiness(subject: Subject): Finding[] {
  const pods = podsOf(subject);
  const serving = servingOf(subject).length;
  const causes = rootCauses(pods, nodesOf(subject)).map((cause) => withEvidence(cause, subject));
  if (serving > 0) {
    const faults = causes.filter(isFault);
    const message = `Only ${count(serving)} of its ${count(pods.length, 'Pod')} ${serving === 1 ? 'is' : 'are'} ready: ${causesText(faults)}.`;
    return faults[0] ? [{ severity: 'warning', reason: 'Degraded', message, cure: faults[0].cure }] : [];
  }
  const elsewhere = readyElsewhere(subject);
  const unmade = pods.every(({ finished, terminating }) => finished || terminating) && withoutPods(subject, pods);
  const findings = unmade
    ? [unmade]
    : pods.length > 0
      ? [allUnready(subject, pods, causes), ...peers(subject, pods, causes)]
      : [];
  return findings.map((finding) =>
    finding.severity === 'error' && elsewhere > 0
      ? {
          ...finding,
          severity: 'warning',
          message: `${finding.message} Other slices give it ${count(elsewhere, 'ready endpoint')}.`,
        }
      : finding,
  );
}

/** For the causes of which a Pod's status tells only that it waits. */
function withEvidence(cause: RootCause, { namespace }: Subject): RootCause {
  if (cause.reason !== 'Starting' && cause.reason !== 'ReadinessProbe') return cause;
  const pod = namespace.source.objects(podKind).get(cause.pods[0] ?? '');
  const warning = pod && namespace.warningOf('Pod', pod.metadata);
  return warning ? { ...cause, message: `${cause.message}: ${warning}` } : cause;
}

function allUnready(subject: Subject, pods: readonly Pod[], causes: readonly RootCause[]): Finding {
  const { service } = subject;
  const ready = pods.find((pod) => pod.ready && !pod.terminating && !pod.finished);
  if (ready) {
    const lost = nodesOf(subject)(ready.nodeName) === null;
    const why = lost
      ? `is on Node ${ready.nodeName || '""'}, which does not exist`
      : `has no usable ${familiesOf(service).join(' or ')} address (it has ${ready.ips.join(', ') || 'none'})`;
    const cure = lost
      ? 'Delete the Pod, so that it is made again.'
      : "Set the Service's ipFamilies to those of its Pods.";
    return {
      severity: 'error',
      reason: REASON,
      message: `No Pod is an endpoint: ${ready.metadata.name} is ready, but ${why}.`,
      cure,
    };
  }
  // kube-proxy falls back on Pods that still serve while they terminate. And one that declares no port may listen.
  const portless = subject.backends.filter((each) => !isJob(each) && portsOf(each.model).length === 0);
  const reached = [...pods, ...portless.flatMap((each) => each.pods)].find(
    (pod) => !pod.finished && pod.ips.length > 0 && (pod.ready || service.spec.publishNotReadyAddresses),
  );
  return {
    severity: reached ? 'warning' : 'error',
    reason: REASON,
    message: `No Pod is ready: ${causesText(causes)}.${reached ? ` Pod ${reached.metadata.name} gets its traffic all the same.` : ''}`,
    cure: causes[0]?.cure,
  };
}

/** Why the workloads that it selects have no Pod, if that can be told. */
function withoutPods({ backends, namespace }: Subject, remains: readonly Pod[]): Finding | undefined {
  const workloads = backends.filter((each) => each.workload && !isJob(each));
  const wanting = workloads.filter(({ workload }) => workload?.replicas !== 0);
  const failureOf = ({ kind, workload }: Backend): string | undefined =>
    workload && (workload.failure || namespace.warningOf(kind, workload.metadata));
  const existing = wanting.filter(({ workload }) => workload?.metadata.uid && namespace.showsPods);
  const failing = wanting.find((each) => each.workload?.failure) ?? existing.find(failureOf);
  const describe = (backend: Backend): string =>
    `See kubectl describe ${titleOf(backend).toLowerCase()} -n ${backend.workload?.metadata.namespace}.`;
  if (failing) {
    const message = `${titleOf(failing)} cannot create Pods: ${failureOf(failing)?.replace(/\.$/, '')}.`;
    return { severity: 'error', reason: REASON, message, cure: describe(failing) };
  }
  if (workloads.length > 0 && wanting.length === 0) {
    const fitsNone = workloads.every(({ kind }) => kind === 'DaemonSet');
    return {
      severity: 'warning',
      reason: 'ScaledToZero',
      message: `${titlesOf(workloads)} would make its Pods, but ${fitsNone ? 'fits no Node' : 'has 0 replicas'}.`,
      cure: fitsNone ? 'Look at its nodeSelector and tolerations.' : 'Scale it up, if the Service is in use.',
    };
  }
  if (!existing[0] || remains.length > 0) return undefined;
  const message = `${titlesOf(existing)} should have Pods for it, but has made none.`;
  return { severity: 'error', reason: REASON, message, cure: describe(existing[0]) };
}

/** Members that become ready only by finding each other wait for ever. */
function peers({ service }: Subject, pods: readonly Pod[], [cause]: readonly RootCause[]): Finding[] {
  if (!isHeadless(service) || service.spec.publishNotReadyAddresses) return [];
  const named = pods.some(({ subdomain }) => subdomain === service.metadata.name);
  const waits = cause?.reason === 'ReadinessProbe' || cause?.reason === 'NotReady';
  if (!(named ? waits || cause?.reason === 'Crashed' : waits && pods.length > 1)) return [];
  return [
    {
      severity: 'warning',
      reason: 'PeersUndiscoverable',
      message: 'It is headless and lacks publishNotReadyAddresses, so its unready Pods cannot find each other in DNS.',
      cure: 'If they need their peers to become ready, set publishNotReadyAddresses: true.',
    },
  ];
}
