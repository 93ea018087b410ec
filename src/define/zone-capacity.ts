import { wantsAutoHints } from '../endpoints/slices/hints/hint-settings.ts';
import { ZoneCapacity, type ZoneRatios } from '../endpoints/slices/hints/zone-capacity.ts';
import { nodeKind } from '../kube/kinds/node.ts';
import type { Service } from '../kube/kinds/service.ts';
import type { Input } from '../runtime/inputs/input.ts';
import { summed } from '../runtime/inputs/summed.ts';

/** The zones' shares of the CPU, for the Services that ask for hints in proportion to them. */
export const zoneCapacity: Input<Service, ZoneRatios | undefined> = summed(nodeKind, {
  create: () => new ZoneCapacity(),
  neededBy: wantsAutoHints,
});
