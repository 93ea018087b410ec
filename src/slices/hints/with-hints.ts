import type { Endpoint } from '../../kinds/endpoint-slice.ts';

/** The endpoint with exactly these hints: the same object if it has them already. */
export function withHints(endpoint: Endpoint, zone?: string, node?: string): Endpoint {
  const { hints } = endpoint;
  if (namesOnly(hints?.forZones, zone) && namesOnly(hints?.forNodes, node)) return endpoint;
  const { hints: _, ...bare } = endpoint;
  if (!zone && !node) return bare;
  return {
    ...bare,
    hints: { ...(zone && { forZones: [{ name: zone }] }), ...(node && { forNodes: [{ name: node }] }) },
  };
}

function namesOnly(list: readonly { readonly name: string }[] | undefined, name: string | undefined): boolean {
  return name ? list?.length === 1 && list[0]?.name === name : !list?.length;
}
