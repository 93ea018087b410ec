import type { EndpointSubset } from '../../kube/kinds/endpoints.ts';

/** The most entries in an Endpoints object. An address counts once for each subset that it is in. */
const CAPACITY = 1000;

type List = 'addresses' | 'notReadyAddresses';

/**
 * Cuts subsets down to the capacity, ready addresses last, each subset in proportion. Rounding favours the early
 * subsets, and one that ends up empty is dropped. Returns undefined if everything fits.
 */
export function truncate(subsets: readonly EndpointSubset[]): EndpointSubset[] | undefined {
  const count = (list: List): number => subsets.reduce((sum, subset) => sum + subset[list].length, 0);
  const [ready, notReady] = [count('addresses'), count('notReadyAddresses')];
  if (ready + notReady <= CAPACITY) return undefined;

  const [list, budget, total] =
    ready > CAPACITY
      ? (['addresses', CAPACITY, ready] as const)
      : (['notReadyAddresses', CAPACITY - ready, notReady] as const);
  let left = budget;
  return subsets.flatMap((subset) => {
    const kept = subset[list].slice(0, Math.min(Math.ceil((subset[list].length / total) * budget), left));
    left -= kept.length;
    const cut: EndpointSubset = { ...subset, notReadyAddresses: [], [list]: kept };
    return cut.addresses.length + cut.notReadyAddresses.length > 0 ? [cut] : [];
  });
}
