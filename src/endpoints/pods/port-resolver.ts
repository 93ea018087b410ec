import type { EndpointPort } from '../../kube/kinds/endpoint-slice.ts';
import type { NamedPort, Pod } from '../../kube/kinds/pod.ts';
import type { Service, ServicePort } from '../../kube/kinds/service.ts';

/** The Pod's number for a Service port: a named target is the first port of that name and protocol. */
export function targetPortOf({ targetPort, protocol }: ServicePort, ports: readonly NamedPort[]): number | undefined {
  if (typeof targetPort === 'number') return targetPort;
  return ports.find((port) => port.name === targetPort && port.protocol === protocol)?.port;
}

/** Returns the Service's ports as a Pod offers them, less those that it lacks. Like Pods in a row share the array. */
export function portResolver({ spec }: Service): (pod: Pod) => readonly EndpointPort[] {
  const named = spec.ports.some(({ targetPort }) => typeof targetPort === 'string');
  let offered: readonly NamedPort[] | undefined;
  let resolved: readonly EndpointPort[] | undefined;
  return (pod) => {
    if (resolved && (!named || offered === pod.ports)) return resolved;
    offered = pod.ports;
    return (resolved = spec.ports.flatMap((servicePort) => {
      const { name, protocol, appProtocol } = servicePort;
      const port = targetPortOf(servicePort, pod.ports);
      return port === undefined ? [] : [{ name, protocol, port, ...(appProtocol && { appProtocol }) }];
    }));
  };
}
