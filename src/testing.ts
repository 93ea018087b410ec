// The test kit: `kube-troupe/testing`.
export { aNode, anEndpoints, aPod, aService } from './sim/builders.ts';
export { EmbeddedCluster } from './sim/embedded-cluster.ts';
export { type RecordedWrite, TestBed, type TestBedOptions } from './sim/test-bed.ts';
export { VirtualClock } from './sim/virtual-clock.ts';
export type * from './sim/wire-objects.ts';
