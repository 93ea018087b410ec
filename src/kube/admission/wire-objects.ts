import type { Endpoint, EndpointPort } from '../kinds/endpoint-slice.ts';
import type { EndpointAddress } from '../kinds/endpoints.ts';
import type { ObjectReference } from '../kinds/object-reference.ts';
import type { ServicePort } from '../kinds/service.ts';
import type { Labels, Metadata } from '../kind.ts';

/** An object as JSON carries it, where any empty field may be missing. The subtypes name the fields that have rules. */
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

export interface WireService extends WireObject {
  readonly spec?: WireServiceSpec;
}

export interface WireServiceSpec {
  readonly type?: string;
  readonly selector?: Labels;
  readonly ports?: readonly WireServicePort[];
  readonly clusterIP?: string;
  readonly clusterIPs?: readonly string[];
  readonly ipFamilies?: readonly string[];
  readonly ipFamilyPolicy?: string;
  readonly externalName?: string;
  readonly externalIPs?: readonly string[];
  readonly publishNotReadyAddresses?: boolean;
  readonly trafficDistribution?: string;
  readonly sessionAffinity?: string;
  readonly sessionAffinityConfig?: object;
  readonly internalTrafficPolicy?: string;
  readonly externalTrafficPolicy?: string;
  readonly allocateLoadBalancerNodePorts?: boolean;
}

export type WireServicePort = Partial<ServicePort> & { readonly nodePort?: number };

export interface WirePod extends WireObject {
  readonly spec?: {
    readonly nodeName?: string;
    readonly hostname?: string;
    readonly subdomain?: string;
    readonly containers?: readonly WireContainer[];
    readonly initContainers?: readonly WireContainer[];
    readonly terminationGracePeriodSeconds?: number;
    readonly [field: string]: unknown;
  };
  readonly status?: {
    readonly phase?: string;
    readonly podIP?: string;
    readonly podIPs?: readonly { readonly ip?: string }[];
    readonly conditions?: readonly WireCondition[];
  };
}

export interface WireContainer {
  readonly name?: string;
  readonly image?: string;
  readonly restartPolicy?: string;
  readonly ports?: readonly WireContainerPort[];
}

export interface WireContainerPort {
  readonly name?: string;
  readonly containerPort?: number;
  readonly protocol?: string;
}

export interface WireCondition {
  readonly type?: string;
  readonly status?: string;
  readonly lastTransitionTime?: string;
}

export interface WireNode extends WireObject {
  readonly spec?: object;
  readonly status?: {
    readonly capacity?: Readonly<Record<string, string | number>>;
    readonly allocatable?: Readonly<Record<string, string | number>>;
    readonly conditions?: readonly WireCondition[];
  };
}

export interface WireEndpointSlice extends WireObject {
  readonly addressType?: string;
  readonly endpoints?: readonly Partial<Endpoint>[] | null;
  readonly ports?: readonly Partial<EndpointPort>[] | null;
}

export interface WireEndpoints extends WireObject {
  readonly subsets?: readonly WireSubset[];
}

export interface WireSubset {
  readonly addresses?: readonly Partial<EndpointAddress>[];
  readonly notReadyAddresses?: readonly Partial<EndpointAddress>[];
  readonly ports?: readonly Partial<EndpointPort>[];
}

export interface WireEvent extends WireObject {
  readonly involvedObject?: ObjectReference;
  readonly eventTime?: string | null;
  readonly reportingComponent?: string;
  readonly reportingInstance?: string;
  readonly action?: string;
  readonly reason?: string;
  readonly message?: string;
}

/** A ConfigMap or a Secret. */
export interface WireData extends WireObject {
  readonly data?: Labels;
  readonly stringData?: Labels;
  readonly immutable?: boolean;
}
