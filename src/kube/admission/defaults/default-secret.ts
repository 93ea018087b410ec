import type { WireData } from '../wire-objects.ts';

/** Fills in the API server's defaults: the type, and `stringData` encoded into `data`. */
export function defaultSecret({ stringData = {}, ...secret }: WireData): WireData {
  const encoded = Object.entries(stringData).map(([key, text]) => [key, Buffer.from(text).toString('base64')] as const);
  const data = encoded.length > 0 ? { ...secret.data, ...Object.fromEntries(encoded) } : secret.data;
  return { type: 'Opaque', ...secret, data };
}
