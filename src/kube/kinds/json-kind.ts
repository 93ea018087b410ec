import type { Kind, Resource, View } from '../kind.ts';
import * as json from '../wire/json-fields.ts';
import { fullMetadataFromJson } from '../wire/metadata.ts';

/**
 * A kind whose view is the whole object, for custom resources and built-in kinds without a decoder of their own.
 * Only the metadata is checked and normalised, to the fields that `Metadata` names; `T` is the caller's promise.
 */
export function jsonKind<T extends View>({ apiVersion, kind, plural, namespaced }: Resource): Kind<T> {
  return {
    apiVersion,
    kind,
    plural,
    namespaced,
    fromJson(object) {
      const fields = json.fields(object, `a ${kind}`);
      // The items of a built-in kind's list come without apiVersion and kind.
      return { ...fields, apiVersion, kind, metadata: fullMetadataFromJson(fields.metadata) } as View as T;
    },
  };
}
