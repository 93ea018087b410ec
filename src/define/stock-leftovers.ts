import { stepsOf } from '../base/steps.ts';
import { POD_SLICES_MANAGER } from '../endpoints/slices/slice-labels.ts';
import { podSelectorOf } from '../endpoints/pods/service-traits.ts';
import { managerOf } from '../endpoints/subsets/frozen-endpoints.ts';
import type { View } from '../kube/kind.ts';
import type { EndpointSlice } from '../kube/kinds/endpoint-slice.ts';
import type { Endpoints } from '../kube/kinds/endpoints.ts';
import type { Output } from '../runtime/output.ts';
import { endpointSlices } from './endpoint-slices.ts';
import { legacyEndpoints } from './legacy-endpoints.ts';
import { requirePods, type Withdrawal } from './publication.ts';

/** The most that the API server allows in a slice. */
const ANY_LIMIT = 1000;

/**
 * What the stock controllers left when the Service lost its selector, for a type that publishes in their place. It is
 * removed only after the plan's earlier writes are made, and a live read has shown that there is still no selector.
 * `besides` is the `managedBy` of the type's own `legacyEndpoints`, whose object is no leftover. Spread it into `owns`,
 * and desire `stockSlices` and `stockEndpoints` as `'frozen'` or `'removed'`. Hand-written addresses stay.
 */
export function stockLeftovers({ besides }: { readonly besides?: string } = {}): {
  readonly stockSlices: Output<EndpointSlice, Withdrawal>;
  readonly stockEndpoints: Output<Endpoints, Withdrawal>;
} {
  const endpoints = borrow(legacyEndpoints());
  return {
    stockSlices: borrow(endpointSlices({ managedBy: POD_SLICES_MANAGER, limit: ANY_LIMIT })),
    stockEndpoints: {
      ...endpoints,
      subjectOf: (object, type) => (managerOf(object) === besides ? undefined : endpoints.subjectOf(object, type)),
    },
  };
}

function borrow<V extends View>(output: Output<V, Withdrawal>): Output<V, Withdrawal> {
  return {
    ...output,
    hold: undefined,
    release: undefined,
    borrowed: true,
    verbs: ['update', 'delete'],
    *plan(want, scope) {
      const [service] = requirePods(scope);
      if (podSelectorOf(service) || scope.objects.length === 0) return {};
      const ifSubjectAt = service.metadata.resourceVersion;
      const frozen = { ...(yield* stepsOf(output.plan('frozen', scope))), ifSubjectAt };
      if (want === 'frozen') return frozen;
      return { ...(yield* stepsOf(output.plan(want, scope))), ifSubjectAt, fallback: frozen };
    },
  };
}
