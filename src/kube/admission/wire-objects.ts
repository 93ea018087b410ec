import type * as api from '@kubernetes/client-node/dist/gen/models/all.js';
import type { Labels, Metadata } from '../kind.ts';
import type { Endpoint, EndpointPort } from '../kinds/endpoint-slice.ts';
import type { ObjectReference } from '../kinds/object-reference.ts';

/** One of client-node's types as JSON carries it: a time is a string, and any field may be missing. */
type Wire<T> = T extends Date
  ? string
  : T extends readonly (infer Item)[]
    ? readonly Wire<Item>[]
    : T extends Labels
      ? Readonly<T>
      : { readonly [Field in keyof T]?: Wire<T[Field]> };

type WireKind<T> = WireObject & Wire<Omit<T, 'apiVersion' | 'kind' | 'metadata'>>;

/** An object as JSON carries it, where any empty field may be missing. */
export interface WireObject {
  readonly apiVersion: string;
  readonly kind: string;
  readonly metadata: Partial<Metadata> & { readonly deletionGracePeriodSeconds?: number };
  readonly [field: string]: unknown;
}

/** An object that the server has accepted. */
export type Stored<T extends WireObject = WireObject> = T & {
  readonly metadata: Pick<Metadata, 'name' | 'uid' | 'resourceVersion'>;
};

export type WireService = WireKind<api.V1Service>;
export type WireServiceSpec = Wire<api.V1ServiceSpec>;
export type WireServicePort = Wire<api.V1ServicePort>;
export type WirePod = WireKind<api.V1Pod>;
export type WireContainer = Wire<api.V1Container>;
export type WireContainerPort = Wire<api.V1ContainerPort>;
export type WireNode = WireKind<api.V1Node>;
export type WireEndpoints = WireKind<api.V1Endpoints>;
export type WireSubset = Wire<api.V1EndpointSubset>;

export interface WireEndpointSlice extends WireObject {
  readonly addressType?: string;
  readonly endpoints?: readonly Partial<Endpoint>[] | null;
  readonly ports?: readonly Partial<EndpointPort>[] | null;
}

export interface WireEvent extends WireObject {
  readonly involvedObject?: ObjectReference;
  readonly reason?: string;
  readonly message?: string;
}

/** A ConfigMap or a Secret. */
export interface WireData extends WireObject {
  readonly data?: Labels;
  readonly stringData?: Labels;
  readonly immutable?: boolean;
}
