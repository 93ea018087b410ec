import type { Kind, Resource, View } from '../kind.ts';
import { keepManagedFields } from '../managed-fields.ts';
import * as json from '../wire/json-fields.ts';
import { fullMetadataFromJson } from '../wire/metadata.ts';

/**
 * A kind whose view is the whole object, or its metadata, for custom resources and built-in kinds with no decoder.
 * Only the metadata is checked and normalised, to the fields that `Metadata` names; `T` is the caller's promise.
 */
export function jsonKind<T extends View>(resource: Resource & Pick<Kind, 'metadataOnly'>): Kind<T> {
  const { apiVersion, kind, plural, namespaced, metadataOnly } = resource;
  return {
    apiVersion,
    kind,
    plural,
    namespaced,
    metadataOnly,
    fromJson(object) {
      const fields = json.fields(object, `a ${kind}`);
      const metadata = fullMetadataFromJson(fields.metadata);
      if (!metadataOnly) keepManagedFields(metadata, json.fields(fields.metadata, 'metadata').managedFields);
      // The items of a built-in kind's list come without apiVersion and kind.
      return { ...(!metadataOnly && fields), apiVersion, kind, metadata } as View as T;
    },
  };
}
