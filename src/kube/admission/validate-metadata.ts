import type { WireObject } from './wire-objects.ts';
import { DNS_SUBDOMAIN, type FieldErrors, type Format, QUALIFIED_NAME } from './field-errors.ts';

type Metadata = WireObject['metadata'];

export const MAX_ANNOTATION_BYTES: number = 256 * 1024;

/** The rules that the metadata of every kind follows. */
export function validateMetadata(
  errors: FieldErrors,
  metadata: Metadata,
  old: Metadata | undefined,
  nameFormat: Format = DNS_SUBDOMAIN,
): void {
  const { name, generateName, finalizers = [] } = metadata;
  if (generateName && !nameFormat.fits(generateName.replace(/.-$/, 'a'))) {
    errors.invalid('metadata.generateName', generateName, nameFormat.rule);
  }
  if (!name) errors.required('metadata.name', 'name or generateName is required');
  errors.format('metadata.name', name, nameFormat);
  errors.labels('metadata.labels', metadata.labels);
  validateAnnotations(errors, metadata);
  validateOwners(errors, metadata);
  for (const finalizer of finalizers) errors.format('metadata.finalizers', finalizer, QUALIFIED_NAME);
  if (!old) return;
  errors.immutable('metadata.uid', metadata.uid, old.uid);
  errors.immutable('metadata.deletionTimestamp', metadata.deletionTimestamp, old.deletionTimestamp);
  if (old.deletionTimestamp && finalizers.some((finalizer) => !old.finalizers?.includes(finalizer))) {
    errors.forbidden('metadata.finalizers', 'no new finalizers can be added if the object is being deleted');
  }
}

function validateAnnotations(errors: FieldErrors, { annotations = {} }: Metadata): void {
  let bytes = 0;
  for (const [key, value] of Object.entries(annotations)) {
    errors.format('metadata.annotations', key.toLowerCase(), QUALIFIED_NAME);
    bytes += Buffer.byteLength(key) + Buffer.byteLength(value);
  }
  if (bytes > MAX_ANNOTATION_BYTES) errors.tooLong('metadata.annotations', MAX_ANNOTATION_BYTES);
}

function validateOwners(errors: FieldErrors, { ownerReferences = [] }: Metadata): void {
  for (const owner of ownerReferences) {
    for (const field of ['apiVersion', 'kind', 'name', 'uid'] as const) {
      if (!owner[field]) errors.invalid(`metadata.ownerReferences.${field}`, '', 'must not be empty');
    }
  }
  if (ownerReferences.filter((owner) => owner.controller).length > 1) {
    errors.invalid('metadata.ownerReferences', ownerReferences, 'only one reference can be the controller');
  }
}
