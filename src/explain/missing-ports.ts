import type { Pod } from '../kube/kinds/pod.ts';
import type { Service } from '../kube/kinds/service.ts';
import { targetPortOf } from '../endpoints/pods/endpoints-of-pod.ts';
import { some } from './wording.ts';

/** The Service's named target ports that the Pod lacks, and the ports that it has. Undefined if it lacks none. */
export function missingPorts({ spec }: Service, { ports }: Pod): string | undefined {
  const missing = spec.ports.filter((port) => targetPortOf(port, ports) === undefined);
  if (missing.length === 0) return undefined;
  const wanted = missing.map(
    ({ targetPort, protocol, port }) => `"${targetPort}" (${protocol}, for Service port ${port})`,
  );
  const offered = ports.map(({ name, port, protocol }) => `${name} (${port}/${protocol})`);
  return `no container port is named ${some(wanted)}; it has ${some(offered, 20) || 'no named ports'}`;
}
