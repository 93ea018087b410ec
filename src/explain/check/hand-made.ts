import { parseIp } from '../../base/ip.ts';
import { familiesOf, isHeadless, podSelectorOf } from '../../endpoints/pods/service-traits.ts';
import { MANAGED_BY_LABEL, POD_SLICES_MANAGER, SLICE_MANAGERS } from '../../endpoints/slices/slice-labels.ts';
import { addressesOf } from '../../endpoints/subsets/repack.ts';
import { type EndpointSlice, endpointSliceKind } from '../../kube/kinds/endpoint-slice.ts';
import { endpointsKind } from '../../kube/kinds/endpoints.ts';
import { serviceKind } from '../../kube/kinds/service.ts';
import type { Finding } from '../../runtime/explanation.ts';
import { UNALLOCATED_IP } from '../kinds/wired-service.ts';
import { count, selectorText, some } from '../wording.ts';
import { readyIn } from './published.ts';
import { selectorOf } from './selector.ts';
import type { Subject } from './subject.ts';

export function managerOf({ metadata }: EndpointSlice): string {
  return metadata.labels[MANAGED_BY_LABEL] ?? '';
}

/** `EndpointsOverwritten` */
export function overwritten({ service, namespace }: Subject): Finding[] {
  const selector = podSelectorOf(service);
  const endpoints = selector && namespace.source.objects(endpointsKind).get(service.metadata.name);
  const ips = addressesOf(endpoints?.subsets ?? []).flatMap(({ ip, targetRef }) =>
    targetRef?.kind === 'Pod' ? [] : ip,
  );
  if (!selector || ips.length === 0) return [];
  return [
    {
      severity: 'error',
      reason: 'EndpointsOverwritten',
      message: `It has the selector ${selectorText(selector)}, so the controller will wipe ${some(ips)} from its Endpoints object.`,
      cure: "Remove the selector. If a tool such as kustomize's commonLabels adds it, exempt this Service.",
    },
  ];
}

/** `UnusableEndpoints`, the ports of hand-made slices, and a Service without a selector that nothing feeds. */
export function handMade(subject: Subject): Finding[] {
  const { service, namespace, backends, world } = subject;
  if (service.spec.type === 'ExternalName') return [];
  const slices = namespace.slicesOf(service.metadata.name).filter(({ endpoints }) => endpoints.length > 0);
  const endpoints = namespace.source.objects(endpointsKind).get(service.metadata.name);
  const obstacles = slices.map((slice) =>
    managerOf(slice) === POD_SLICES_MANAGER ? undefined : obstacleOf(slice, subject),
  );
  const usable = slices.filter((_, at) => !obstacles[at]);
  const otherwiseFed = usable.length > 0 || backends.length > 0;
  const findings = obstacles.flatMap((each) =>
    each ? [{ ...each, ...(otherwiseFed && { severity: 'warning' as const }) }] : [],
  );
  if (selectorOf(service) || (findings.length > 0 && usable.length === 0)) return findings;
  if (usable.length > 0) return [...findings, ...slicePorts(subject, usable), ...noneReady(usable)];

  const ips = addressesOf(endpoints?.subsets ?? []).map(({ ip }) => ip);
  if (ips.length > 0) {
    const obstacle = addressObstacle('Its Endpoints object', ips, subject);
    if (obstacle || endpoints?.metadata.labels['endpointslice.kubernetes.io/skip-mirror'] !== 'true')
      return obstacle ? [obstacle] : [];
    const message = 'Its Endpoints object opts out of mirroring, and kube-proxy reads only EndpointSlices.';
    const cure = 'Remove the skip-mirror label, or add an EndpointSlice.';
    return world.knows(endpointSliceKind) || !service.metadata.uid
      ? [{ severity: 'warning', reason: 'UnusableEndpoints', message, cure }]
      : [];
  }
  if (world.fromFiles || !world.knows(endpointSliceKind)) return [];
  const cure = 'Give it a selector, or an EndpointSlice.';
  // Some programs keep their state on such a Service's Endpoints object.
  return isHeadless(service)
    ? [
        {
          severity: 'info',
          reason: 'NoDnsRecord',
          message: 'It is headless and has no endpoints, so its name does not resolve.',
          cure,
        },
      ]
    : [
        {
          severity: 'warning',
          reason: 'NoReadyEndpoints',
          message: 'It has no selector, and nothing publishes endpoints for it.',
          cure,
        },
      ];
}

function obstacleOf({ metadata, addressType, endpoints }: EndpointSlice, subject: Subject): Finding | undefined {
  const [reason, what] = ['UnusableEndpoints', `EndpointSlice ${metadata.name}`];
  if (addressType === 'FQDN') {
    const message = `${what} has the addressType FQDN, which kube-proxy ignores.`;
    return { severity: 'error', reason, message, cure: 'List IP addresses, or use a Service of type ExternalName.' };
  }
  return addressObstacle(
    what,
    endpoints.flatMap(({ addresses }) => addresses),
    subject,
  );
}

/** What keeps kube-proxy from using the addresses. It is an error if none is left. */
function addressObstacle(
  what: string,
  addresses: readonly string[],
  { service, namespace }: Subject,
): Finding | undefined {
  const families = familiesOf(service);
  const clusterIps = namespace.once('clusterIPs', () => {
    // A manifest's cluster IP is a stand-in.
    const stored = namespace.all(serviceKind).filter(({ spec }) => spec.clusterIP !== UNALLOCATED_IP);
    return new Map(stored.map(({ metadata, spec }) => [spec.clusterIP, metadata.name]));
  });
  const faults = addresses.flatMap((address) => {
    const ip = parseIp(address);
    if (!ip) return `${address}, which is no IP address`;
    if (!ip.routable) return `${address}, which is a loopback, link-local or unspecified address`;
    if (isHeadless(service) || !clusterIps.has(address)) return [];
    return `${address}, which is the cluster IP of the Service ${clusterIps.get(address)}`;
  });
  const reason = 'UnusableEndpoints';
  if (faults.length > 0) {
    const severity = faults.length === addresses.length ? 'error' : 'warning';
    return {
      severity,
      reason,
      message: `${what} lists ${some(faults, 3)}.`,
      cure: "List the backends' own IP addresses.",
    };
  }
  if (isHeadless(service) || addresses.some((address) => families.includes(parseIp(address)?.family ?? '')))
    return undefined;
  return {
    // A manifest's family is the cluster's first, which is only assumed.
    severity: service.metadata.uid ? 'error' : 'warning',
    reason,
    message: `${what} is ${parseIp(addresses[0] ?? '')?.family}, but the Service is ${families.join(' and ')}.`,
    cure: "Set the Service's ipFamilies, or list addresses of its family.",
  };
}

/** kube-proxy joins a Service's port to a slice's by name and protocol. Mirroring judges the ports of its own slices. */
function slicePorts({ service }: Subject, slices: readonly EndpointSlice[]): Finding[] {
  if (isHeadless(service) || slices.some((slice) => SLICE_MANAGERS.includes(managerOf(slice)))) return [];
  const text = ({ name, protocol }: { name: string; protocol: string }): string =>
    `${name ? `"${name}"` : 'unnamed'} (${protocol})`;
  const offered = slices.flatMap(({ ports }) => ports.filter(({ port }) => port !== undefined));
  const [names, texts] = [new Set(offered.map(({ name }) => name)), new Set(offered.map(text))];
  const missing = service.spec.ports.filter((port) => !texts.has(text(port)));
  return (['PortNotFound', 'ProtocolMismatch'] as const).flatMap((reason): Finding[] => {
    const ports = missing.filter(({ name }) => names.has(name) === (reason === 'ProtocolMismatch'));
    if (ports.length === 0) return [];
    const message = `Its port is ${some(ports.map(text))}, but EndpointSlice ${some(
      slices.map(({ metadata }) => metadata.name),
      3,
    )} has ${texts.size > 0 ? `only ${some([...texts])}` : 'no port with a number'}.`;
    return [
      { severity: 'error', reason, message, cure: "Give the slice's port the name and protocol of the Service's." },
    ];
  });
}

function noneReady(slices: readonly EndpointSlice[]): Finding[] {
  if (readyIn(slices) > 0) return [];
  const total = slices.reduce((sum, { endpoints }) => sum + endpoints.length, 0);
  const message = `It has ${count(total, 'endpoint')} in ${some(
    slices.map(({ metadata }) => metadata.name),
    3,
  )}, and none is ready.`;
  return [{ severity: 'error', reason: 'NoReadyEndpoints', message, cure: 'Look at what writes them.' }];
}
