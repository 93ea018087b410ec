import type { WireEndpoints } from '../wire-objects.ts';

/** Fills in the API server's one default, the ports' protocol. It neither repacks nor sorts. */
export function defaultEndpoints(endpoints: WireEndpoints): WireEndpoints {
  return {
    ...endpoints,
    subsets: endpoints.subsets?.map((subset) => ({
      ...subset,
      ports: subset.ports?.map((port) => ({ ...port, protocol: port.protocol || 'TCP' })),
    })),
  };
}
