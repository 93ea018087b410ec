// The test kit: `kube-troupe/testing`.
export type { Transport } from './kube/transport.ts';
export {
  aNode,
  anEndpoints,
  aPod,
  aService,
  type EndpointsOptions,
  type NodeOptions,
  type PodOptions,
  type ServiceOptions,
} from './sim/builders.ts';
export { EmbeddedCluster, type EmbeddedClusterOptions } from './sim/embedded-cluster.ts';
export { type FailOverOptions, type RecordedWrite, TestBed, type TestBedOptions } from './sim/test-bed.ts';
export { VirtualClock } from './sim/virtual-clock.ts';
export type * from './kube/admission/wire-objects.ts';
