import type { EndpointAddress, EndpointSubset } from '../../kube/kinds/endpoints.ts';
import { portKey } from '../slices/port-set.ts';
import { fileIn } from './address-order.ts';
import { addressesOf, type Members, repack, targetKey } from './repack.ts';

/**
 * What `repack` makes of some pages, kept up to date. While no target is listed twice, the ports' subsets depend only on
 * which pages there are, so an address that comes or goes changes no more than the subsets of its own page's ports.
 */
export class SubsetLayout {
  readonly subsets: readonly Members[];
  readonly #targets: Set<string>;
  /** Empty if a target is listed twice. */
  readonly #homes = new Map<EndpointSubset, readonly Members[]>();

  /** No page is empty. */
  constructor(pages: readonly EndpointSubset[]) {
    const addresses = addressesOf(pages);
    this.subsets = repack(pages);
    this.#targets = new Set(addresses.map(targetKey));
    if (this.#targets.size < addresses.length) return;
    const byPort = new Map(this.subsets.flatMap((subset) => keysOf(subset).map((key) => [key, subset])));
    for (const page of pages) this.#homes.set(page, [...new Set(keysOf(page).flatMap((key) => byPort.get(key) ?? []))]);
  }

  /** Follows a change to a page. False if it cannot, and is of no more use; nor is it once a page stays empty. */
  file(page: EndpointSubset, list: 'addresses' | 'notReadyAddresses', address: EndpointAddress, sign: 1 | -1): boolean {
    const [homes, target] = [this.#homes.get(page), targetKey(address)];
    if (!homes || (sign > 0 && this.#targets.has(target))) return false;
    this.#targets[sign > 0 ? 'add' : 'delete'](target);
    for (const subset of homes) fileIn(subset[list], address, sign);
    return true;
  }
}

function keysOf({ ports }: EndpointSubset): string[] {
  return ports.length > 0 ? ports.map(portKey) : [''];
}
