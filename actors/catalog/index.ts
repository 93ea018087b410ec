import { type ActorType, type EndpointSlice, endpointSliceKind } from 'kube-troupe';
import { type Dialer, dial } from './dial.ts';
import { dnsLookup, type DnsLookup } from './follow-name.ts';
import { guardInput } from './guard-input.ts';
import { handWrittenType } from './hand-written.ts';
import { GROUP } from './kinds.ts';
import { nodeType } from './node-type.ts';
import { ProbeSlots } from './probe-slots.ts';
import { reportType } from './report-type.ts';
import { serviceType } from './service-type.ts';
import { workloadType } from './workload-type.ts';

export interface CatalogOptions {
  /**
   * Only addresses in these ranges are published or probed: `CIDR` for all namespaces, or `NAMESPACE=CIDR` for one.
   * Default: none, which never undoes what was published.
   */
  readonly allowCidrs?: readonly string[];
  /** `IP` or `IP:PORT`. Default: the system's. */
  readonly dnsServers?: readonly string[];
  /** How many probes may be under way. Default: 256. */
  readonly concurrentProbes?: number;
  /** Default: 100. */
  readonly maxEndpointsPerSlice?: number;
  /** Stand-ins for the network, for tests. */
  readonly dialer?: Dialer;
  readonly lookup?: DnsLookup;
}

/** A process that was given no range, where another was, has been started wrongly. */
const WITHOUT_RANGES: ActorType['veto'] = {
  kind: endpointSliceKind,
  reason: 'the cluster has catalog slices, and without --allow-cidr all their addresses would be withdrawn',
  applies: ({ metadata, endpoints }: EndpointSlice) =>
    metadata.labels['endpointslice.kubernetes.io/managed-by'] === GROUP && endpoints.length > 0,
};

/** The types that publish workloads outside the cluster, by health. Throws `InputError` for a bad range. */
export function catalogTypes(options: CatalogOptions = {}): ActorType[] {
  const { allowCidrs = [], dnsServers = [], concurrentProbes = 256, maxEndpointsPerSlice = 100 } = options;
  const { dialer = dial, lookup = dnsLookup(dnsServers) } = options;
  const veto = allowCidrs.length > 0 ? undefined : WITHOUT_RANGES;
  const outside = { guard: guardInput(allowCidrs), veto, dialer, lookup, slots: new ProbeSlots(concurrentProbes) };
  return [
    serviceType(outside, maxEndpointsPerSlice),
    workloadType(outside),
    nodeType(outside),
    reportType(outside),
    handWrittenType(outside),
  ];
}
