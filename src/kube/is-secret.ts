import type { Resource } from './kind.ts';

/** No output holds a Secret's values or annotations, which may repeat them. Its name, labels and keys are shown. */
export function isSecret({ apiVersion, kind }: Pick<Resource, 'apiVersion' | 'kind'>): boolean {
  return kind === 'Secret' && apiVersion === 'v1';
}
