import type { RefusedPod } from './service-slices.ts';

const NAMED = 3;

/** One Event's text for the Pods that a plan left out for a fault. */
export function refusalMessage(refused: readonly RefusedPod[]): string {
  const causes = refused.slice(0, NAMED).map(({ pod: { metadata, nodeName, ips }, reason }) => {
    if (reason === 'InvalidIP') return `Pod ${metadata.name} has an address that slices refuse (${ips.join(', ')})`;
    return `Pod ${metadata.name} ${nodeName ? `is on Node ${nodeName}, which does not exist` : 'has no Node'}`;
  });
  if (refused.length > NAMED) causes.push(`and ${refused.length - NAMED} more`);
  return `Left out: ${causes.join('; ')}`;
}
