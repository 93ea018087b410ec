export interface Shape {
  nodes: number;
  namespaces: number;
  services: number;
  podsPerService: number;
  /** Whether this Service asks for topology-aware hints. Default: none does. */
  hinted?(service: number): boolean;
  /** Whether this Service has Pods in the last zone. Default: all have. */
  inLastZone?(service: number): boolean;
}

export const SHAPES = {
  wide: { nodes: 100, namespaces: 1, services: 1000, podsPerService: 10 },
  deep: { nodes: 100, namespaces: 1, services: 1, podsPerService: 5000 },
  spread: { nodes: 100, namespaces: 100, services: 1000, podsPerService: 10 },
  small: { nodes: 10, namespaces: 10, services: 100, podsPerService: 10 },
} satisfies Record<string, Shape>;

export const ZONES = ['zone-a', 'zone-b', 'zone-c'];

/** Scales the Nodes and the Services; with one Service, its Pods. */
export function scaled(shape: Shape, scale: number): Shape {
  const times = (count: number, least: number) => Math.max(least, Math.round(count * scale));
  return {
    ...shape,
    nodes: times(shape.nodes, ZONES.length),
    namespaces: times(shape.namespaces, 1),
    services: times(shape.services, 1),
    podsPerService: shape.services === 1 ? times(shape.podsPerService, 10) : shape.podsPerService,
  };
}

export const range = (count: number): number[] => Array.from({ length: count }, (_, index) => index);

const digits = (n: number, width: number) => String(n).padStart(width, '0');
const uid = (kind: number, n: number) => `0000000${kind}-0000-4000-8000-${digits(n, 12)}`;
const octets = (n: number, count: number) =>
  range(count)
    .map((place) => 100 + (Math.floor(n / 150 ** (count - 1 - place)) % 150))
    .join('.');

export type NodeFacts = Record<'name' | 'uid' | 'zone', string>;
export type ServiceFacts = Record<'name' | 'namespace' | 'uid' | 'ip', string>;
export type PodFacts = Record<'name' | 'namespace' | 'uid' | 'ip' | 'service' | 'node' | 'zone', string>;

/** The objects of a shape, by number. Each fact has a fixed width, so that a `Stencil` can swap one for another. */
export class Layout {
  readonly pods: number;

  constructor(readonly shape: Shape) {
    this.pods = shape.services * shape.podsPerService;
  }

  namespace(n: number): string {
    return `team-${digits(n % this.shape.namespaces, 3)}`;
  }

  node(n: number): NodeFacts {
    return { name: `node-${digits(n, 5)}`, uid: uid(1, n), zone: ZONES[n % ZONES.length]! };
  }

  service(n: number): ServiceFacts {
    return { name: `svc-${digits(n, 5)}`, namespace: this.namespace(n), uid: uid(2, n), ip: `10.96.${octets(n, 2)}` };
  }

  /** Numbers from `pods` on are replacements: they belong to the Service of the Pod that is `pods` lower. */
  pod(n: number): PodFacts {
    const { name: service, namespace } = this.service(this.serviceOf(n));
    const { name: node, zone } = this.node(this.nodeOf(n));
    const name = `pod-7d9c6b58f4-${digits(n, 7)}`;
    return { name, namespace, uid: uid(3, n), ip: `10.${octets(n, 3)}`, service, node, zone };
  }

  serviceOf(pod: number): number {
    return Math.floor((pod % this.pods) / this.shape.podsPerService);
  }

  nodeOf(pod: number): number {
    const node = pod % this.shape.nodes;
    const barred = node % ZONES.length === ZONES.length - 1 && this.shape.inLastZone?.(this.serviceOf(pod)) === false;
    return barred ? node - 1 : node;
  }

  /** Up to `count` different Pods, evenly spread and in a fixed, shuffled order. Never the last Pod. */
  sample(count: number): number[] {
    const size = Math.min(count, this.pods - 1);
    const rank = (pod: number) => Math.imul(pod + 1, 0x9e3779b1);
    return range(size)
      .map((index) => Math.floor((index * (this.pods - 1)) / size))
      .sort((a, b) => rank(a) - rank(b));
  }

  toString(): string {
    const { nodes, namespaces, services, podsPerService } = this.shape;
    const some = (count: number, noun: string) => `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
    return `${some(services, 'Service')} × ${some(podsPerService, 'Pod')}, ${some(namespaces, 'namespace')}, ${some(nodes, 'Node')}`;
  }
}
