import type { NamedPort } from '../../kube/kinds/pod.ts';
import type { ServicePort } from '../../kube/kinds/service.ts';
import type { WiredPod } from '../kinds/wired-pod.ts';
import { some } from '../wording.ts';

const indexes = new WeakMap<readonly NamedPort[], Map<string, number>>();

export function portsOf(pod: WiredPod): readonly NamedPort[] {
  return pod.wiring?.ports ?? pod.ports;
}

/** The number of the Pod's port with this name or number and protocol. It takes constant time. */
export function declared(pod: WiredPod, port: string | number, protocol: string): number | undefined {
  const ports = portsOf(pod);
  let index = indexes.get(ports);
  if (!index) {
    // Of two with one name, the first counts.
    const entries = ports
      .toReversed()
      .flatMap((each) => [each.name, each.port].map((key) => [`${key}/${each.protocol}`, each.port] as const));
    indexes.set(ports, (index = new Map(entries)));
  }
  return index.get(`${port}/${protocol}`);
}

/** There is a sign that the Pod listens on the Service port's target. */
export function offers(pod: WiredPod, { targetPort, protocol }: ServicePort): boolean {
  const probed = protocol === 'TCP' && typeof targetPort === 'number' && pod.wiring?.probed.includes(targetPort);
  return probed || declared(pod, targetPort, protocol) !== undefined;
}

export function portsText(ports: readonly NamedPort[]): string {
  const each = ports.map(({ name, port, protocol }) =>
    name ? `${name} (${port}/${protocol})` : `${port}/${protocol}`,
  );
  return some([...new Set(each)], 10);
}
