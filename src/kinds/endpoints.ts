import type { View } from '../kube/kind.ts';
import type { EndpointPort } from './endpoint-slice.ts';
import type { ObjectReference } from './object-reference.ts';

/** A whole legacy Endpoints object in wire form, less managedFields. Lists are never `null` or absent. */
export interface Endpoints extends View {
  readonly apiVersion: string;
  readonly kind: string;
  readonly subsets: readonly EndpointSubset[];
}

export interface EndpointSubset {
  readonly addresses: readonly EndpointAddress[];
  readonly notReadyAddresses: readonly EndpointAddress[];
  readonly ports: readonly EndpointPort[];
}

export interface EndpointAddress {
  readonly ip: string;
  /** Absent when empty. */
  readonly hostname?: string;
  readonly nodeName?: string;
  readonly targetRef?: ObjectReference;
}
