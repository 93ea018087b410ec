import { endpointSliceType } from '../../../actors/endpointslice/index.ts';
import { POD_SLICES } from '../../oracle/snapshot.ts';
import type { Part } from '../part.ts';
import { podsDue, selectedPods, selectsPods } from './pod-model.ts';

export const endpointslice: Part = {
  name: 'endpointslice',
  share: 0.4,
  types: (flags) => [endpointSliceType({ ...flags, maxEndpointsPerSlice: flags.limit })],
  reads: ['Service', 'Pod', 'Node', 'EndpointSlice'],
  slices: {
    managedBy: POD_SLICES,
    frozen: (service) => !selectsPods(service),
    due(sight, namespace, name, { pruneLeftovers }) {
      const service = sight.get('Service', namespace, name);
      if (selectsPods(service)) return podsDue(sight, service, selectedPods(sight, service));
      // Those of an annotated Service are the selector type's to remove.
      const handedOver = service?.metadata.annotations?.['kube-troupe.dev/selector'] !== undefined;
      return service && pruneLeftovers && !handedOver ? { entries: [] } : undefined;
    },
  },
};
