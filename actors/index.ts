// The built-in types, for programs that embed the runtime: `kube-troupe/actors`.
export { type EndpointsOptions, endpointsType } from './endpoints/index.ts';
export { type EndpointSliceOptions, endpointSliceType } from './endpointslice/index.ts';
export { type MirroringOptions, mirroringType } from './mirroring/index.ts';
export { type SelectorOptions, selectorType } from './selector/index.ts';
export { type FallbackOptions, fallbackType } from './fallback/index.ts';
export { type CatalogOptions, catalogTypes } from './catalog/index.ts';
export type { Dialer } from './catalog/dial.ts';
export type { DnsLookup } from './catalog/follow-name.ts';
export type { ProbeTarget } from './catalog/probe-targets.ts';
