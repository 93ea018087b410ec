import type { Endpoint } from '../kube/kinds/endpoint-slice.ts';
import type { Service } from '../kube/kinds/service.ts';
import type { Exclusion } from '../endpoints/pods/endpoints-of-pod.ts';
import type { Row } from '../runtime/explanation.ts';
import { isReady } from '../endpoints/slices/endpoint-identity.ts';
import { causeOf } from '../endpoints/pods/root-cause.ts';
import type { Node } from '../kube/kinds/node.ts';
import type { Pod } from '../kube/kinds/pod.ts';
import { missingPorts } from './missing-ports.ts';

/** What the rules made of a Pod, by address family. */
export type Outcomes = ReadonlyMap<string, Endpoint | Exclusion>;

/** Puts the rules' outcome for a selected Pod into words. It decides nothing itself. */
export function podRow(service: Service, pod: Pod, node: Node | undefined, outcomes: Outcomes): Row {
  const { name } = pod.metadata;
  const results = [...outcomes.values()];
  const endpoints = results.filter((result) => typeof result !== 'string');
  const [endpoint] = endpoints;
  if (!endpoint) {
    const reason =
      results.filter((result) => typeof result === 'string').find((each) => each !== 'WrongFamily') ?? 'WrongFamily';
    return {
      name,
      published: false,
      ready: false,
      reason,
      message: whyExcluded(reason, pod, node, [...outcomes.keys()]),
    };
  }
  const ready = isReady(endpoint);
  const ports = missingPorts(service, pod);
  const [reason, cause] = ready ? [ports ? 'PortNotFound' : 'Ready', undefined] : whyUnready(pod, node);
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

function whyExcluded(reason: Exclusion, pod: Pod, node: Node | undefined, families: readonly string[]): string {
  const { nodeName, ips } = pod;
  switch (reason) {
    case 'Finished':
    case 'NoIP':
      return causeOf(pod, node).message;
    case 'WrongFamily':
      return `it has only ${ips.join(', ')}, and the Service is ${families.join(' and ')}`;
    case 'InvalidIP':
      return `EndpointSlices refuse a malformed, loopback or link-local address, and it has ${ips.join(', ')}`;
    case 'NodeMissing':
      return nodeName ? `its Node ${nodeName} does not exist` : 'it names no Node';
  }
}

function whyUnready(pod: Pod, node: Node | undefined): [reason: string, cause: string] {
  if (pod.terminating) {
    const serving = pod.ready ? 'still serves, and gets traffic only if no endpoint is ready' : 'no longer serves';
    return ['Terminating', `it is being deleted; it ${serving}`];
  }
  const { reason, message } = causeOf(pod, node);
  return [reason === 'ReadinessGate' ? reason : 'NotReady', message];
}
