import { type Endpoint, type EndpointHints, hintsFor } from '../../../kube/kinds/endpoint-slice.ts';

/** The endpoint with exactly these hints: the same object if it has them already. */
export function withHints(endpoint: Endpoint, zone?: string, node?: string): Endpoint {
  if (hasHints(endpoint, zone, node)) return endpoint;
  const { hints: _, ...bare } = endpoint;
  if (!zone && !node) return bare;
  return hinted(bare, hintsFor(zone ? [zone] : [], node ? [node] : []));
}

export function hinted(endpoint: Endpoint, hints: EndpointHints): Endpoint {
  // V8 gives each result of `{ ...endpoint, hints }` a hidden class of its own, which is larger than the endpoint.
  return Object.assign({}, endpoint, { hints });
}

/** Whether the endpoint has exactly these hints. */
export function hasHints({ hints }: Endpoint, zone?: string, node?: string): boolean {
  return namesOnly(hints?.forZones, zone) && namesOnly(hints?.forNodes, node);
}

function namesOnly(list: readonly { readonly name: string }[] | undefined, name: string | undefined): boolean {
  return name ? list?.length === 1 && list[0]?.name === name : !list?.length;
}
