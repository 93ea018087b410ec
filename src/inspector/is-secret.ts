import type { Resource } from '../kube/kind.ts';

/** Of a Secret, the inspector shows names and labels only: annotations and the server's errors may repeat its data. */
export function isSecret({ apiVersion, kind }: Resource): boolean {
  return kind === 'Secret' && apiVersion === 'v1';
}
