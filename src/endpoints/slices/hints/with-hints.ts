import type { Endpoint } from '../../../kube/kinds/endpoint-slice.ts';

/** The endpoint with exactly these hints: the same object if it has them already. */
export function withHints(endpoint: Endpoint, zone?: string, node?: string): Endpoint {
  if (hasHints(endpoint, zone, node)) return endpoint;
  const { hints: _, ...bare } = endpoint;
  if (!zone && !node) return bare;
  return {
    ...bare,
    hints: { ...(zone && { forZones: [{ name: zone }] }), ...(node && { forNodes: [{ name: node }] }) },
  };
}

/** Whether the endpoint has exactly these hints. */
export function hasHints({ hints }: Endpoint, zone?: string, node?: string): boolean {
  return namesOnly(hints?.forZones, zone) && namesOnly(hints?.forNodes, node);
}

function namesOnly(list: readonly { readonly name: string }[] | undefined, name: string | undefined): boolean {
  return name ? list?.length === 1 && list[0]?.name === name : !list?.length;
}
