import type { Labels } from '../base/labels.ts';

export type { Labels };

export interface OwnerReference {
  readonly apiVersion: string;
  readonly kind: string;
  readonly name: string;
  readonly uid: string;
  readonly controller?: boolean;
  readonly blockOwnerDeletion?: boolean;
}

/** Metadata as on the wire. The first five fields are in every view; a view says which others it keeps. */
export interface Metadata {
  readonly name: string;
  /** Empty for a cluster-scoped object. */
  readonly namespace: string;
  readonly uid: string;
  readonly resourceVersion: string;
  readonly labels: Labels;
  readonly generateName?: string;
  readonly generation?: number;
  /** RFC 3339, UTC, whole seconds. */
  readonly creationTimestamp?: string;
  readonly deletionTimestamp?: string;
  readonly annotations?: Labels;
  readonly ownerReferences?: readonly OwnerReference[];
  readonly finalizers?: readonly string[];
}

/** What a cache keeps of an object. Views and their parts are shared, so nobody changes one. */
export interface View {
  readonly metadata: Metadata;
}

/** The name of an actor's subject. The namespace is empty for a cluster-scoped one. */
export interface SubjectName {
  readonly namespace: string;
  readonly name: string;
}

/** An object to write. */
export interface Manifest {
  readonly apiVersion: string;
  readonly kind: string;
  readonly metadata: Partial<Metadata>;
}

/** Where a kind lives in the API. */
export interface Resource {
  readonly apiVersion: string;
  readonly kind: string;
  readonly plural: string;
  readonly namespaced: boolean;
}

/** A CustomResourceDefinition's `openAPIV3Schema`, or a part of it. */
export type Schema = Readonly<Record<string, unknown>>;

/** A column of `kubectl get`. */
export interface PrinterColumn {
  readonly name: string;
  readonly type: 'string' | 'integer' | 'number' | 'boolean' | 'date';
  readonly jsonPath: string;
  readonly description?: string;
  /** Above 0, it shows only with `-o wide`. */
  readonly priority?: number;
}

/** A resource, and how its objects become views. */
export interface Kind<V extends View = View> extends Resource {
  /** Takes parsed JSON, or a client-node object: timestamps may be Dates, and lists `null`. */
  fromJson(object: unknown): V;
  /** Decodes the message in `bytes[start, end)` to a view equal to `fromJson`'s. The view does not retain `bytes`. */
  fromProtobuf?(bytes: Buffer, start: number, end: number): V;
  /** Encodes a manifest that is a whole view as a request body. Throws a TypeError if it is none. */
  toProtobuf?(manifest: Manifest): Buffer;
  /** True if two versions of one object differ only in resourceVersion. Without it, every version is news. */
  same?(a: V, b: V): boolean;
  /**
   * A view is its own manifest, and the server stores it as sent, metadata aside. A create or an update then reads
   * only the reply's metadata, so its manifest must be a whole view, defaults included.
   */
  readonly storedAsSent?: true;
  /** A cluster that does not serve the kind is taken to have none of it. */
  readonly emptyIfUnserved?: true;
  /** Objects from files, which no server has checked, are held to it. */
  readonly schema?: Schema;
  /** Its CRD is made from `schema` and this, and has a status subresource. */
  readonly crd?: { readonly columns: readonly PrinterColumn[]; readonly shortNames: readonly string[] };
  /** Only the objects that match are listed and watched. Both are in the API's grammar, and never empty. */
  readonly labelSelector?: string;
  readonly fieldSelector?: string;
  /** A view has only `apiVersion`, `kind` and `metadata`. */
  readonly metadataOnly?: true;
}

/** `namespace/name`, or the bare name of a cluster-scoped object. */
export function objectKey(namespace: string, name: string): string {
  return namespace === '' ? name : `${namespace}/${name}`;
}
