import { createHash } from 'node:crypto';
import type { Labels } from '../kube/kind.ts';
import { timestamp } from '../kube/wire/timestamp.ts';
import type {
  WireContainerPort,
  WireEndpoints,
  WireNode,
  WireObject,
  WirePod,
  WireService,
  WireServicePort,
  WireSubset,
} from '../kube/admission/wire-objects.ts';

export interface MetadataOptions {
  /** Default: `default`. */
  readonly namespace?: string;
  readonly labels?: Labels;
  readonly annotations?: Labels;
}

export interface NodeOptions {
  /** Default: none. */
  readonly zone?: string;
  /** Cores, or a quantity such as `500m`. Default: 4. */
  readonly cpu?: number | string;
  /** Default: true. */
  readonly ready?: boolean;
  readonly labels?: Labels;
}

export interface ServiceOptions extends MetadataOptions {
  /** Default: `{ app: name }`; `null` for none. */
  readonly selector?: Labels | null;
  /** Default: `http`, from 80 to 8080. */
  readonly ports?: readonly WireServicePort[];
  readonly headless?: boolean;
  readonly ipFamilies?: readonly string[];
  readonly publishNotReadyAddresses?: boolean;
  readonly trafficDistribution?: string;
  /** Default: `ClusterIP`. An `ExternalName` Service points at `example.com`. */
  readonly type?: string;
}

/** Without `labels`, the Pod `web-1` gets `{ app: 'web' }`, which `aService('web')` selects. */
export interface PodOptions extends MetadataOptions {
  /** Default: an address in 10.128.0.0/9 hashed from the name. Thousands of Pods will share some: give them their own. */
  readonly ip?: string;
  /** In place of `ip`; empty for a Pod without an address. */
  readonly ips?: readonly string[];
  /** Default: `node-1`; `null` for an unscheduled Pod. */
  readonly node?: string | null;
  /** Default: true. */
  readonly ready?: boolean;
  /** When the Ready condition last changed: epoch milliseconds, a Date or RFC 3339. Default: the start of 2025. */
  readonly readySince?: number | string | Date;
  /** Default: `Running`. */
  readonly phase?: string;
  /** Default: `http` on 8080. */
  readonly ports?: readonly WireContainerPort[];
  /** The ports of an init container that keeps running. */
  readonly sidecarPorts?: readonly WireContainerPort[];
  readonly hostname?: string;
  readonly subdomain?: string;
}

export interface EndpointsOptions extends MetadataOptions {
  /** Default: none. */
  readonly subsets?: readonly WireSubset[];
}

export function aNode(name: string, { zone, cpu = 4, ready = true, labels }: NodeOptions = {}): WireNode {
  return {
    apiVersion: 'v1',
    kind: 'Node',
    metadata: { name, labels: zone === undefined ? labels : { 'topology.kubernetes.io/zone': zone, ...labels } },
    status: {
      capacity: { cpu: String(cpu) },
      allocatable: { cpu: String(cpu) },
      conditions: [{ type: 'Ready', status: ready ? 'True' : 'False' }],
    },
  };
}

export function aService(name: string, options: ServiceOptions = {}): WireService {
  const { selector = { app: name }, ipFamilies, type } = options;
  const { ports = [{ name: 'http', port: 80, targetPort: 8080 }] } = options;
  return {
    ...head('Service', name, options),
    spec: {
      type,
      selector: selector ?? undefined,
      ports,
      clusterIP: options.headless ? 'None' : undefined,
      ipFamilies,
      ipFamilyPolicy: ipFamilies && (ipFamilies.length > 1 ? 'RequireDualStack' : 'SingleStack'),
      externalName: type === 'ExternalName' ? 'example.com' : undefined,
      publishNotReadyAddresses: options.publishNotReadyAddresses,
      trafficDistribution: options.trafficDistribution,
    },
  };
}

export function aPod(name: string, options: PodOptions = {}): WirePod {
  const {
    labels = { app: name.replace(/-[^-]*$/, '') },
    ips = [options.ip ?? hashedAddress(name)],
    node = 'node-1',
    ready = true,
    readySince = Date.UTC(2025, 0),
    phase = 'Running',
    ports = [{ name: 'http', containerPort: 8080 }],
    sidecarPorts,
  } = options;
  const lastTransitionTime = timestamp(new Date(readySince).getTime());
  return {
    ...head('Pod', name, { ...options, labels }),
    spec: {
      nodeName: node ?? undefined,
      hostname: options.hostname,
      subdomain: options.subdomain,
      containers: [{ name: 'app', image: 'app', ports }],
      initContainers: sidecarPorts && [
        { name: 'sidecar', image: 'sidecar', restartPolicy: 'Always', ports: sidecarPorts },
      ],
    },
    status: {
      phase,
      podIP: ips[0],
      podIPs: ips.map((ip) => ({ ip })),
      conditions: [{ type: 'Ready', status: ready ? 'True' : 'False', lastTransitionTime }],
    },
  };
}

export function anEndpoints(name: string, options: EndpointsOptions = {}): WireEndpoints {
  return { ...head('Endpoints', name, options), subsets: options.subsets };
}

function head(kind: string, name: string, { namespace = 'default', labels, annotations }: MetadataOptions): WireObject {
  return { apiVersion: 'v1', kind, metadata: { name, namespace, labels, annotations } };
}

function hashedAddress(name: string): string {
  const [a = 0, b = 0, c = 0] = createHash('sha256').update(name).digest();
  return `10.${128 | a}.${b}.${c}`;
}
