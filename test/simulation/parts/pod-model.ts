import type { Json } from '../../oracle/snapshot.ts';
import { familyOf } from '../checks/slice-facts.ts';
import type { Sight } from '../history.ts';
import { isPodReady } from '../operations/pods.ts';
import type { Due } from '../part.ts';

/** Whether the stock controllers would publish the Service's Pods. */
export const selectsPods = (service?: Json): boolean =>
  Boolean(service?.spec.selector) && service.spec.type !== 'ExternalName';

export function selectedPods(sight: Sight, { metadata, spec }: Json): Json[] {
  const pairs = Object.entries(spec.selector);
  return sight
    .list('Pod', metadata.namespace)
    .filter((pod) => pairs.every(([key, value]) => pod.metadata.labels?.[key] === value));
}

/** Undefined if the Pod has finished, or has no address of the family that may be published. */
export function addressOf({ status }: Json, family: string): string | undefined {
  if (status.phase === 'Failed' || status.phase === 'Succeeded') return undefined;
  return status.podIPs?.map(({ ip }) => ip).find((ip) => familyOf(ip) === family && !ip.startsWith('169.254.'));
}

export function portsOf(service: Json, { spec }: Json): Json[] {
  const offered = [...spec.containers, ...(spec.initContainers ?? [])].flatMap(({ ports = [] }) => ports);
  return (service.spec.ports ?? []).flatMap(({ name, protocol, appProtocol, targetPort }) => {
    const named = offered.find((port) => port.name === targetPort && port.protocol === protocol);
    const port = typeof targetPort === 'number' ? targetPort : named?.containerPort;
    return port ? [{ name, protocol, appProtocol, port }] : [];
  });
}

export function labelsOf({ metadata, spec }: Json): Record<string, string> {
  const headless = !spec.clusterIP || spec.clusterIP === 'None';
  return { ...metadata.labels, 'service.kubernetes.io/headless': headless ? '' : undefined };
}

export const hostnameOf = (service: Json, { spec }: Json) =>
  spec.subdomain === service.metadata.name ? spec.hostname : undefined;

/** The slices that publish these Pods for a Service. */
export function podsDue(sight: Sight, service: Json, pods: Json[]): Due {
  const { ipFamilies = [], publishNotReadyAddresses: always = false } = service.spec;
  const entries = pods.flatMap((pod) => {
    const { nodeName } = pod.spec;
    const node = nodeName && sight.get('Node', '', nodeName);
    const [serving, terminating] = [isPodReady(pod), Boolean(pod.metadata.deletionTimestamp)];
    const endpoint = {
      conditions: { ready: always || (serving && !terminating), serving, terminating },
      hostname: hostnameOf(service, pod),
      nodeName,
      zone: node?.metadata.labels?.['topology.kubernetes.io/zone'],
      targetRef: pod.metadata,
    };
    const addresses = node || always ? ipFamilies.flatMap((family) => addressOf(pod, family) ?? []) : [];
    return addresses.map((address) => ({
      ports: portsOf(service, pod),
      endpoint: { ...endpoint, addresses: [address] },
    }));
  });
  return { owner: service, labels: labelsOf(service), placeholders: ipFamilies, entries };
}
