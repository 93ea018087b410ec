import type { Kind, Metadata, View } from '../../kube/kind.ts';
import * as json from '../../kube/wire/json-fields.ts';
import { commonMetadataFromJson } from '../../kube/wire/metadata.ts';

/** Lists the reasons, separated by commas, that are not to be reported on an object. */
export const IGNORE_ANNOTATION = 'kube-troupe.dev/ignore';

/** A kind that only checks read. */
export interface CheckKind<V extends View = View> extends Kind<V> {
  /** Further versions that decode alike. A cluster is asked for them in turn. */
  readonly otherVersions?: readonly string[];
}

/** A namespaced kind whose view is the common metadata, the one annotation that matters, and what `read` gives. */
export function checkKind<T extends object>(
  [apiVersion, ...otherVersions]: readonly [string, ...string[]],
  kind: string,
  plural: string,
  read: (spec: json.Fields, object: json.Fields) => T,
): CheckKind<View & T> {
  const fromJson = (value: unknown): View & T => {
    const object = json.fields(value, `a ${kind}`);
    const given = json.fields(object.metadata, 'metadata');
    const ignored = json.fields(given.annotations, 'metadata.annotations')[IGNORE_ANNOTATION];
    const metadata: Metadata = {
      ...commonMetadataFromJson(given),
      ...(typeof ignored === 'string' && { annotations: { [IGNORE_ANNOTATION]: ignored } }),
    };
    return { metadata, ...read(json.fields(object.spec, 'spec'), object) };
  };
  return { apiVersion, otherVersions, kind, plural, namespaced: true, fromJson };
}
