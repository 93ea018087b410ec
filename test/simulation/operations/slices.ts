import { type Json, MANAGED_BY, POD_SLICES, SERVICE_NAME } from '../../oracle/snapshot.ts';
import { FOREIGN } from '../checks/foreign-metadata.ts';
import type { Operation } from '../part.ts';
import type { World } from '../world.ts';
import { SERVICE_NAMES } from './services.ts';

const OTHER_MANAGER = 'mesh.outsider.example';

function edit(patchFor: (slice: Json, world: World) => object): Operation {
  return (world) => {
    const slice = world.any('EndpointSlice');
    if (slice) world.patch(slice, patchFor(slice, world));
  };
}

function copy(world: World, labels = {}): void {
  const slice = world.any('EndpointSlice');
  if (!slice) return;
  const metadata = {
    ...slice.metadata,
    name: `copy-${world.serial()}`,
    labels: { ...slice.metadata.labels, ...labels },
  };
  world.cluster.create({ ...slice, metadata });
}

/** What other parties do to slices. */
export const SLICE_OPERATIONS: Record<string, Operation> = {
  'delete a slice': (world) => world.delete(world.any('EndpointSlice')),
  'copy a slice': (world) => copy(world),
  "add another manager's slice": (world) => copy(world, { [MANAGED_BY]: OTHER_MANAGER }),
  'edit endpoints': edit(({ endpoints, addressType }, { dice }) => ({
    endpoints: dice.pick([
      endpoints?.slice(1),
      endpoints?.toReversed(),
      [...(endpoints ?? []), { addresses: [addressType === 'IPv4' ? '192.0.2.1' : '2001:db8::1'] }],
      endpoints?.map((endpoint) => ({ ...endpoint, conditions: { ready: false } })),
      endpoints?.map((endpoint) => ({ ...endpoint, hints: undefined })),
      endpoints?.map((it) => (it.conditions?.ready ? { ...it, hints: { forZones: [{ name: 'elsewhere' }] } } : it)),
    ]),
  })),
  'edit ports': edit((_, { dice }) => ({ ports: dice.pick([null, [{ name: 'http', port: 1 }]]) })),
  'swap ports'(world) {
    const one = world.any('EndpointSlice');
    const other = world.any('EndpointSlice', ({ addressType }) => addressType === one.addressType);
    if (!one) return;
    world.patch(one, { ports: other.ports });
    world.patch(other, { ports: one.ports });
  },
  'annotate a slice': edit((_, world) => ({
    metadata: { annotations: { [`${FOREIGN}note`]: String(world.serial()) } },
  })),
  'hold a slice': edit(() => ({ metadata: { finalizers: [`${FOREIGN}hold`] } })),
  'release a slice'(world) {
    world.patch(
      world.any('EndpointSlice', ({ metadata }) => metadata.finalizers),
      { metadata: { finalizers: null } },
    );
  },
  'relabel a slice': edit((_, { dice }) => ({
    metadata: {
      labels: dice.pick([
        { [MANAGED_BY]: dice.pick([OTHER_MANAGER, POD_SLICES, null]) },
        { [SERVICE_NAME]: dice.pick([...SERVICE_NAMES, 'nobody', null]) },
        { stray: 'yes' },
      ]),
    },
  })),
  'disown a slice': edit(() => ({ metadata: { ownerReferences: null } })),
};
