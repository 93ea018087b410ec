import type { WireEndpointSlice } from '../wire-objects.ts';

/** Fills in the API server's defaults. Empty lists become `null`, as they read back from it. */
export function defaultEndpointSlice(slice: WireEndpointSlice): WireEndpointSlice {
  const { endpoints, ports } = slice;
  return {
    ...slice,
    endpoints: endpoints?.length ? endpoints.map((each) => ({ ...each, conditions: each.conditions ?? {} })) : null,
    ports: ports?.length
      ? ports.map((port) => ({ ...port, name: port.name ?? '', protocol: port.protocol ?? 'TCP' }))
      : null,
  };
}
