import type { Service } from 'kube-troupe';
import type { CatalogPort, Protocol } from './kinds.ts';

/** A port of a CatalogService as Kubernetes sees it. */
export interface PublishedPort {
  readonly name: string;
  /** The name in a Workload's `ports`. */
  readonly target: string;
  readonly protocol: Protocol;
  /** 0 if it is in the slices only. */
  readonly virtualPort: number;
  readonly appProtocol: string | undefined;
}

const APP_PROTOCOLS = { TCP: undefined, HTTP: 'http', HTTP2: 'kubernetes.io/h2c', GRPC: 'grpc' };

/** Each is named after its target, with its number added where the target repeats. */
export function publishedPorts(ports: readonly CatalogPort[] = []): PublishedPort[] {
  const byName = new Map<string, PublishedPort>();
  const targets = ports.map(({ targetPort }) => targetPort);
  for (const { targetPort: target, virtualPort = 0, protocol = 'TCP' } of ports) {
    const numbered = virtualPort > 0 && targets.indexOf(target) !== targets.lastIndexOf(target);
    let name = numbered ? `${target}-${virtualPort}` : target;
    // Another target may be spelt like that.
    if (numbered) while (targets.includes(name) || byName.has(name)) name += `-${virtualPort}`;
    const appProtocol = APP_PROTOCOLS[protocol];
    if (!byName.has(name)) byName.set(name, { name, target, protocol, virtualPort, appProtocol });
  }
  return [...byName.values()];
}

/** kube-proxy pairs ports by name, so a port that a joined Service knows only by number takes the Service's name. */
export function joinPorts(ports: readonly PublishedPort[], { spec }: Service): PublishedPort[] {
  const names = ports.map(({ name }) => name);
  return ports.map((port) => {
    if (spec.ports.some(({ name }) => name === port.name)) return port;
    const twin = spec.ports.find(
      ({ name, protocol, port: number }) => number === port.virtualPort && protocol === 'TCP' && !names.includes(name),
    );
    return twin ? { ...port, name: twin.name } : port;
  });
}
