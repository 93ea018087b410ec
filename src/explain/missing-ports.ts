import type { Pod } from '../kube/kinds/pod.ts';
import type { Service } from '../kube/kinds/service.ts';
import { declared, portsText } from './check/target-ports.ts';
import { some } from './wording.ts';

/** A Service's last answer, which mostly holds for its next Pod too. */
const last = new WeakMap<Service, { ports: Pod['ports']; text: string | undefined }>();

/** The Service's named target ports that the Pod lacks, and the ports that it has. Undefined if it lacks none. */
export function missingPorts(service: Service, pod: Pod): string | undefined {
  const known = last.get(service);
  if (known?.ports === pod.ports) return known.text;
  const wanted = service.spec.ports
    .filter(({ targetPort, protocol }) => typeof targetPort === 'string' && !declared(pod, targetPort, protocol))
    .map(({ targetPort, protocol, port }) => `"${targetPort}" (${protocol}, for Service port ${port})`);
  const text =
    wanted.length > 0
      ? `no container port is named ${some(wanted)}; it has ${portsText(pod.ports) || 'no named ports'}`
      : undefined;
  last.set(service, { ports: pod.ports, text });
  return text;
}
