import type { ActorType } from 'kube-troupe';
import { guardInput } from './address-guard.ts';
import { type Dialer, dial } from './dial.ts';
import { dnsLookup, type DnsLookup } from './follow-name.ts';
import { handWrittenType } from './hand-written.ts';
import { nodeType } from './node-type.ts';
import { ProbeSlots } from './probe-slots.ts';
import { serviceType } from './service-type.ts';
import { workloadType } from './workload-type.ts';

export interface CatalogOptions {
  /** Only addresses in these ranges are published or probed. Default: none. */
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

/** The types that publish workloads outside the cluster, by health. Throws `InputError` for a bad range. */
export function catalogTypes(options: CatalogOptions = {}): ActorType[] {
  const { allowCidrs = [], dnsServers = [], concurrentProbes = 256, maxEndpointsPerSlice = 100 } = options;
  const { dialer = dial, lookup = dnsLookup(dnsServers) } = options;
  const outside = { guard: guardInput(allowCidrs), dialer, lookup, slots: new ProbeSlots(concurrentProbes) };
  return [serviceType(outside, maxEndpointsPerSlice), workloadType(outside), nodeType(), handWrittenType(outside)];
}
