import { type Condition, defineKind, type Kind, type Labels, type View } from 'kube-troupe';
import type { HEALTHS, PROTOCOLS } from './schema-parts.ts';
import { SCHEMAS } from './schemas.ts';

export const GROUP = 'catalog.kube-troupe.dev';
export const VERSION = 'v1alpha1';
export const API_VERSION = `${GROUP}/${VERSION}`;

export type Health = (typeof HEALTHS)[number];
export type Protocol = (typeof PROTOCOLS)[number];

export interface Address {
  /** An IP address, a DNS name or a `unix://` socket. */
  readonly host: string;
  /** Names of ports. None means all. */
  readonly ports?: readonly string[];
  readonly external?: boolean;
}

/** What a Workload and an entry of ServiceEndpoints have in common. */
export interface Reachable {
  readonly addresses?: readonly Address[];
  readonly ports?: Readonly<Record<string, { readonly port: number; readonly protocol?: Protocol }>>;
  readonly locality?: { readonly region?: string; readonly zone?: string };
}

export interface CatalogPort {
  readonly targetPort: string;
  /** 0 is unset. */
  readonly virtualPort?: number;
  readonly protocol?: Protocol;
}

export interface WorkloadSelector {
  readonly prefixes?: readonly string[];
  readonly names?: readonly string[];
  readonly selector?: {
    readonly matchLabels?: Labels;
    readonly matchExpressions?: readonly {
      readonly key: string;
      readonly operator: 'In' | 'NotIn' | 'Exists' | 'DoesNotExist';
      readonly values?: readonly string[];
    }[];
  };
}

export interface CatalogService extends View {
  readonly spec?: {
    readonly workloads?: WorkloadSelector;
    readonly backups?: readonly WorkloadSelector[];
    readonly failback?: { readonly policy?: 'Automatic' | 'Manual'; readonly holdSeconds?: number };
    readonly ports?: readonly CatalogPort[];
    readonly whenAllProbesFail?: 'KeepLastGood' | 'Withdraw';
  };
  readonly status?: {
    readonly servingTier?: string;
    readonly observedFailback?: string;
    readonly conditions?: readonly Condition[];
  };
}

export interface Check {
  readonly name?: string;
  readonly tcpSocket?: { readonly port: number | string };
  readonly httpGet?: {
    readonly port: number | string;
    readonly path?: string;
    readonly scheme?: 'HTTP' | 'HTTPS';
    readonly httpHeaders?: readonly { readonly name: string; readonly value: string }[];
  };
  readonly grpc?: { readonly port: number | string; readonly service?: string };
  readonly initialDelaySeconds?: number;
  readonly periodSeconds?: number;
  readonly timeoutSeconds?: number;
  readonly successThreshold?: number;
  readonly failureThreshold?: number;
}

/** The verdict of one check on one address. There is none until a threshold is reached. */
export interface CheckResult {
  /** The check's name, if it has one, and its URL. */
  readonly target: string;
  readonly passing: boolean;
  /** It has passed, and no answer since has said otherwise. */
  readonly everPassed: boolean;
  readonly lastTransitionTime: string;
  readonly message?: string;
}

/** A DNS name's last good answer. */
export interface Resolution {
  readonly host: string;
  readonly ips: readonly string[];
  /** Why the latest look-up failed, in one family or both, or since when the name is gone. */
  readonly error?: string;
}

export interface Workload extends View {
  readonly spec?: Reachable & {
    readonly nodeName?: string;
    readonly checks?: readonly Check[];
    readonly maintenance?: boolean;
  };
  readonly status?: {
    readonly health?: Health;
    readonly checks?: readonly CheckResult[];
    readonly resolved?: readonly Resolution[];
    readonly conditions?: readonly Condition[];
  };
}

export interface CatalogNode extends View {
  readonly status?: { readonly health?: Health; readonly conditions?: readonly Condition[] };
}

export interface HealthStatus extends View {
  readonly spec?: {
    readonly targetRef?: { readonly kind: 'Workload' | 'CatalogNode'; readonly name: string };
    readonly status?: Health;
    readonly ttlSeconds?: number;
  };
  readonly status?: { readonly lastReportTime?: string; readonly conditions?: readonly Condition[] };
}

export interface CatalogEndpoint extends Reachable {
  readonly targetRef?: { readonly name: string; readonly uid?: string };
  /** Unset is `Passing`. */
  readonly healthStatus?: Health;
}

export interface ServiceEndpoints extends View {
  readonly spec?: {
    readonly endpoints?: readonly CatalogEndpoint[];
    readonly total?: number;
    readonly ready?: number;
    readonly truncated?: boolean;
  };
  readonly status?: { readonly resolved?: readonly Resolution[]; readonly conditions?: readonly Condition[] };
}

const kindOf = <V extends View>(kind: keyof typeof SCHEMAS, plural: string): Kind<V> => ({
  ...defineKind<V>({ apiVersion: API_VERSION, kind, plural }),
  schema: SCHEMAS[kind],
});

export const catalogServiceKind: Kind<CatalogService> = kindOf('CatalogService', 'catalogservices');
export const workloadKind: Kind<Workload> = kindOf('Workload', 'workloads');
export const catalogNodeKind: Kind<CatalogNode> = kindOf('CatalogNode', 'catalognodes');
export const healthStatusKind: Kind<HealthStatus> = kindOf('HealthStatus', 'healthstatuses');
export const serviceEndpointsKind: Kind<ServiceEndpoints> = kindOf('ServiceEndpoints', 'serviceendpoints');
