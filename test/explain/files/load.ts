import { join } from 'node:path';
import { type LoadOptions, loadFiles } from '../../../src/explain/files/load-files.ts';
import { endpointSliceKind } from '../../../src/kube/kinds/endpoint-slice.ts';
import { nodeKind } from '../../../src/kube/kinds/node.ts';
import { podKind } from '../../../src/kube/kinds/pod.ts';
import { serviceKind } from '../../../src/kube/kinds/service.ts';
import { scratch } from './scratch.ts';

export function loadPaths(paths: string[], options?: LoadOptions): Record<'services' | 'pods' | 'nodes', any[]> {
  const [services, pods, nodes] = Array.from(
    loadFiles(paths, [serviceKind, podKind, nodeKind, endpointSliceKind], options).objects.values(),
    (found) => found.map(({ view }) => view),
  );
  return { services, pods, nodes };
}

/** Loads a file named `in.yaml`. */
export const load = (content: string | Uint8Array, options?: LoadOptions) =>
  loadPaths([join(scratch({ 'in.yaml': content }), 'in.yaml')], options);
