import type { Labels, Resource } from './kind.ts';

/** No output holds a Secret's values or annotations, which may repeat them. Its name, labels and keys are shown. */
export function isSecret({ apiVersion, kind }: Pick<Resource, 'apiVersion' | 'kind'>): boolean {
  return kind === 'Secret' && apiVersion === 'v1';
}

/** The Secret as the server stores it: `stringData` is encoded into `data`. */
export function withEncodedData<T extends { data?: Labels; stringData?: Labels }>({ stringData, ...secret }: T): T {
  const encoded = Object.entries(stringData ?? {}).map(([key, text]) => [
    key,
    text && Buffer.from(text).toString('base64'),
  ]);
  return (stringData ? { ...secret, data: { ...secret.data, ...Object.fromEntries(encoded) } } : secret) as T;
}
