// Objects as people type them: no namespace, UID or defaults.
import { nodeObject, type NodeOptions, podObject, type PodOptions, podStatus } from '../cluster/harness/fixtures.ts';

export const service = (spec: object = {}, metadata: object = {}) => ({
  kind: 'Service',
  metadata: { name: 'web', ...metadata },
  spec: { selector: { app: 'web' }, ports: [{ name: 'http', port: 80 }], ...spec },
});

export function pod(n: number, options: Partial<PodOptions> = {}, status: object = {}) {
  const all = { name: `web-${n}`, labels: { app: 'web' }, node: 'n1', ips: [`10.0.${n >> 8}.${n & 255}`], ...options };
  return { kind: 'Pod', ...podObject(all), status: { ...podStatus(all), ...status } };
}

export const pods = (length: number, options?: Partial<PodOptions>) =>
  Array.from({ length }, (_, n) => pod(n + 1, options));

export const node = (options: NodeOptions) => ({ kind: 'Node', ...nodeObject(options) });
