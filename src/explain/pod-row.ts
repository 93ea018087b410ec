import type { Endpoint } from '../kube/kinds/endpoint-slice.ts';
import type { Service } from '../kube/kinds/service.ts';
import type { Exclusion } from '../endpoints/pods/endpoints-of-pod.ts';
import type { Row } from '../runtime/explanation.ts';
import { isReady } from '../endpoints/slices/endpoint-identity.ts';
import type { DetailedPod } from './detailed-pod.ts';
import { missingPorts } from './missing-ports.ts';

/** What the rules made of a Pod, by address family. */
export type Outcomes = ReadonlyMap<string, Endpoint | Exclusion>;

/** Puts the rules' outcome for a selected Pod into words. It decides nothing itself. */
export function podRow(service: Service, pod: DetailedPod, outcomes: Outcomes): Row {
  const { name } = pod.metadata;
  const results = [...outcomes.values()];
  const endpoints = results.filter((result) => typeof result !== 'string');
  const [endpoint] = endpoints;
  if (!endpoint) {
    const reason =
      results.filter((result) => typeof result === 'string').find((each) => each !== 'WrongFamily') ?? 'WrongFamily';
    return { name, published: false, ready: false, reason, message: whyExcluded(reason, pod, [...outcomes.keys()]) };
  }
  const ready = isReady(endpoint);
  const ports = missingPorts(service, pod);
  const [reason, cause] = ready ? [ports ? 'PortNotFound' : 'Ready', undefined] : whyUnready(pod);
  const absent = [...outcomes].filter(([, result]) => typeof result === 'string').map(([family]) => family);
  const notes = [
    endpoints.flatMap(({ addresses }) => addresses).join(', '),
    cause,
    ports,
    ready && (!pod.ready || pod.terminating)
      ? `the Pod is ${pod.terminating ? 'terminating' : 'not ready'}, but the Service sets publishNotReadyAddresses`
      : undefined,
    absent.length > 0 ? `it has no usable ${absent.join(' or ')} address` : undefined,
  ].filter((note) => note !== undefined);
  const [addresses = '', ...more] = notes;
  const message = more.length > 0 ? `${addresses}: ${more.join('; ')}` : addresses;
  return { name, published: true, ready, reason, message };
}

function whyExcluded(reason: Exclusion, pod: DetailedPod, families: readonly string[]): string {
  const { detail, nodeName, ips } = pod;
  switch (reason) {
    case 'Finished':
      return `its phase is ${detail?.phase ?? 'Succeeded or Failed'}${detail?.reason ? ` (${detail.reason})` : ''}`;
    case 'NoIP': {
      if (nodeName) return `it has no IP address yet, on Node ${nodeName}${suffix(unreadyContainers(pod))}`;
      return `it has no IP address and is not scheduled${suffix(conditionOf(pod, 'PodScheduled')?.message)}`;
    }
    case 'WrongFamily':
      return `it has only ${ips.join(', ')}, and the Service is ${families.join(' and ')}`;
    case 'InvalidIP':
      return `EndpointSlices refuse a malformed, loopback or link-local address, and it has ${ips.join(', ')}`;
    case 'NodeMissing':
      return nodeName ? `its Node ${nodeName} does not exist` : 'it names no Node';
  }
}

function whyUnready(pod: DetailedPod): [reason: string, cause: string] {
  if (pod.terminating) {
    const serving = pod.ready ? 'still serves, and gets traffic only if no endpoint is ready' : 'no longer serves';
    return ['Terminating', `it is being deleted; it ${serving}`];
  }
  const containers = unreadyContainers(pod);
  const gates = (pod.detail?.gates ?? []).flatMap((gate) => {
    const condition = conditionOf(pod, gate);
    if (condition?.status === 'True') return [];
    return [`readiness gate ${gate} is ${condition?.status || 'not set'}${suffix(condition?.message)}`];
  });
  // Gates such as a load balancer's stay shut until the containers are ready, so those come first.
  if (gates.length > 0 && !containers && conditionOf(pod, 'ContainersReady')?.status !== 'False') {
    return ['ReadinessGate', gates.join('; ')];
  }
  const ready = conditionOf(pod, 'Ready');
  const state = pod.detail && !ready ? 'not set' : (ready?.status ?? 'not True');
  return ['NotReady', containers || `its Ready condition is ${state}${suffix(ready?.message)}`];
}

function unreadyContainers({ detail }: DetailedPod): string {
  const each = detail?.unready.map(
    ({ name, waiting }) => `container ${name} is ${waiting ? `waiting (${waiting})` : 'not ready'}`,
  );
  return each?.join(', ') ?? '';
}

function conditionOf({ detail }: DetailedPod, type: string): { status: string; message: string } | undefined {
  return detail?.conditions.find((condition) => condition.type === type);
}

function suffix(text: string | undefined): string {
  return text ? `: ${text}` : '';
}
