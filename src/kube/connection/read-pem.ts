import { InputError } from '../../base/input-error.ts';
import { readText } from './read-text.ts';
import type { Pem } from './target.ts';

/** The PEM text as it is now. */
export function readPem(pem: Pem | undefined): string | undefined {
  if (pem === undefined) return undefined;
  const text = pem.text ?? readText(pem.file ?? '', pem.field);
  if (text.includes('-----BEGIN ')) return text;
  throw new InputError(
    pem.text === undefined
      ? `${pem.field} ${JSON.stringify(pem.file)} is not in PEM format; name a PEM file`
      : `${pem.field}-data in the kubeconfig is not base64 of PEM text; encode the whole PEM file`,
  );
}
