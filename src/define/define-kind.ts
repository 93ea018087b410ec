import { jsonKind } from '../kube/kinds/json-kind.ts';
import type { Kind, Schema, View } from '../kube/kind.ts';

export interface KindDefinition {
  /** Such as `v1` or `example.com/v1alpha1`. */
  readonly apiVersion: string;
  readonly kind: string;
  /** The resource's name in URLs and RBAC, such as `configmaps`. */
  readonly plural: string;
  /** Default: true. */
  readonly namespaced?: boolean;
  /** A cluster that does not serve the kind is taken to have none of it. Default: false. */
  readonly emptyIfUnserved?: true;
  /** Its CRD's `openAPIV3Schema`. `plan` and `explain` hold files to it. */
  readonly schema?: Schema;
}

const defined = new Map<string, Kind>();

/**
 * Declares a kind, built-in or custom, whose objects are read whole. `Body` gives the fields beside `metadata`; it is
 * not checked at run time. Equal declarations share one watch.
 */
export function defineKind<Body extends object = Record<string, unknown>>(
  definition: KindDefinition,
): Kind<View & Body> {
  const { apiVersion, kind, plural, namespaced = true, emptyIfUnserved, schema } = definition;
  for (const [field, value] of Object.entries({ apiVersion, kind, plural })) {
    if (typeof value !== 'string' || !/^[\w./-]+$/.test(value)) throw new TypeError(`a kind needs a valid "${field}"`);
  }
  const key = JSON.stringify([apiVersion, kind, plural, namespaced, emptyIfUnserved, schema]);
  if (!defined.has(key))
    defined.set(key, { ...jsonKind({ apiVersion, kind, plural, namespaced }), emptyIfUnserved, schema });
  return defined.get(key) as Kind<View & Body>;
}
