import type { Endpoints } from 'kube-troupe';
import { ENDPOINTS_MANAGED_BY_LABEL, LEADER_ANNOTATION } from 'kube-troupe/unstable';
import { MANAGED_BY } from './plan-endpoints.ts';

/**
 * Who wrote an Endpoints object that no selector feeds. The label alone does not tell, as it stays when someone takes
 * the object over. `mixed` is the controller's with addresses added by hand.
 */
export function provenanceOf(endpoints: Endpoints): 'controller' | 'mixed' | 'hand' {
  if (!isLabelled(endpoints)) return 'hand';
  const addresses = endpoints.subsets.flatMap((subset) => [...subset.addresses, ...subset.notReadyAddresses]);
  const pods = addresses.filter(({ targetRef }) => targetRef?.kind === 'Pod').length;
  if (pods === addresses.length) return 'controller';
  return pods > 0 ? 'mixed' : 'hand';
}

/** It carries the controller's label, and is not in use as a lock. */
export function isLabelled({ metadata: { labels, annotations } }: Endpoints): boolean {
  return labels[ENDPOINTS_MANAGED_BY_LABEL] === MANAGED_BY && annotations?.[LEADER_ANNOTATION] === undefined;
}
