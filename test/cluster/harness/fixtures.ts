import type { Json } from './api.ts';

export interface PodState {
  /** Default true. */
  ready?: boolean;
  /** Default Running. */
  phase?: string;
  /** The Ready condition's lastTransitionTime. */
  since?: string;
}

export interface PodOptions extends PodState {
  name: string;
  labels?: Record<string, string>;
  /** The Node's name. Default none. */
  node?: string;
  /** One address per family. Default none. */
  ips?: string[];
  /** Merged over a spec with one container. */
  spec?: Json;
  metadata?: Json;
}

export interface NodeOptions {
  name: string;
  zone?: string;
  /** Allocatable CPU. Default '4'. */
  cpu?: string;
  /** Default true. */
  ready?: boolean;
  labels?: Record<string, string>;
}

export const ZONE_LABEL = 'topology.kubernetes.io/zone';

export function readyCondition(ready: boolean, since = '2024-01-01T00:00:00Z'): Json {
  return { type: 'Ready', status: ready ? 'True' : 'False', lastTransitionTime: since };
}

export function podObject({ name, labels, node, spec, metadata }: PodOptions): Json {
  return {
    metadata: { name, labels, ...metadata },
    spec: { nodeName: node, containers: [{ name: 'main', image: 'example.test/main' }], ...spec },
  };
}

export function podStatus({ ips = [], ready = true, phase = 'Running', since }: Omit<PodOptions, 'name'>): Json {
  return { phase, podIP: ips[0], podIPs: ips.map((ip) => ({ ip })), conditions: [readyCondition(ready, since)] };
}

export function nodeObject({ name, zone, cpu = '4', ready = true, labels }: NodeOptions): Json {
  return {
    metadata: { name, labels: { ...labels, [ZONE_LABEL]: zone } },
    status: { capacity: { cpu }, allocatable: { cpu }, conditions: [readyCondition(ready)] },
  };
}
