import type { Service } from '../../kube/kinds/service.ts';
import type { Labels } from '../../kube/kind.ts';
import { parseIp } from '../../base/ip.ts';

/** The selector by which the stock controllers publish Pods; undefined where they publish none. */
export function podSelectorOf({ spec }: Service): Labels | undefined {
  return spec.type === 'ExternalName' ? undefined : spec.selector;
}

export function isHeadless({ spec }: Service): boolean {
  return spec.clusterIP === 'None' || spec.clusterIP === '';
}

/** The address families, the primary one first. Only Services from before dual stack lack `ipFamilies`. */
export function familiesOf({ spec }: Service): readonly string[] {
  if (spec.ipFamilies.length > 0) return spec.ipFamilies;
  const family = parseIp(spec.clusterIP)?.family;
  return family ? [family] : ['IPv4', 'IPv6'];
}
