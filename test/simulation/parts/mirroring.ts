import { mirroringType } from '../../../actors/mirroring/index.ts';
import { anEndpoints } from '../../../src/sim/builders.ts';
import { type Json, MIRRORED_SLICES, TRIGGER_TIME } from '../../oracle/snapshot.ts';
import { portText } from '../checks/slice-facts.ts';
import { addService, SERVICE_NAMES } from '../operations/services.ts';
import type { Due, Operation, Part } from '../part.ts';
import type { World } from '../world.ts';

const SKIP = 'endpointslice.kubernetes.io/skip-mirror';
const LEADER = 'control-plane.alpha.kubernetes.io/leader';
const IPS = ['192.0.2.11', '192.0.2.12', '192.0.2.13', '192.0.2.14', '192.0.2.15', '2001:db8::11', '2001:db8::12'];
const [A, B] = [
  { name: 'a', port: 80 },
  { name: 'b', port: 81, appProtocol: 'http' },
];
const PORTS = [[A], [A], [B], [A, B], [{ port: 80 }], [{ port: 81 }], []];

function drawSubsets({ dice }: World): Json[] {
  const subsets = Array.from({ length: dice.between(1, 3) }, () => ({
    addresses: dice.some(IPS).map((ip) => ({ ip })),
    notReadyAddresses: dice.some(IPS, 0.1).map((ip) => ({ ip })),
    ports: dice.pick(PORTS),
  }));
  return subsets.filter(({ addresses }) => addresses.length > 0);
}

function applyEndpoints(
  world: World,
  { namespace = world.namespace(), name = world.dice.pick(['db', 'db', ...SERVICE_NAMES]) } = {},
) {
  world.cluster.apply(anEndpoints(name, { namespace, subsets: drawSubsets(world) }));
}

const change =
  (...list: object[]): Operation =>
  (world) =>
    world.patch(world.any('Endpoints'), { metadata: world.dice.pick(list) });

/** Each address once for each of its ports. Not ready wins. */
function entriesOf({ subsets = [] }: Json): Due['entries'] {
  const entries = new Map<string, Due['entries'][0]>();
  for (const [list, ready] of [
    ['addresses', true],
    ['notReadyAddresses', false],
  ] as const) {
    for (const subset of subsets) {
      for (const { ip, ...rest } of subset[list] ?? []) {
        for (const ports of subset.ports?.map((port) => [port]) ?? [[]]) {
          const endpoint = { ...rest, addresses: [ip], conditions: { ready } };
          entries.set(`${ip} ${rest.targetRef?.uid} ${ports.map(portText)}`, { ports, endpoint });
        }
      }
    }
  }
  // Repacking joins subsets with the very same addresses, so one without ports can vanish into one that has some.
  const byPort = new Map<string, string[]>();
  for (const { ports, endpoint } of entries.values()) {
    const port = ports.map(portText).join();
    byPort.set(port, [...(byPort.get(port) ?? []), JSON.stringify(endpoint)].sort());
  }
  const absorbed = [...byPort].some(([port, all]) => port !== '' && all.join() === byPort.get('')?.join());
  return [...entries.values()].filter(({ ports }) => ports.length > 0 || !absorbed);
}

export const mirroring: Part = {
  name: 'mirroring',
  types: (flags) => [mirroringType({ ...flags, maxEndpointsPerSubset: flags.limit })],
  reads: ['Service', 'Endpoints', 'EndpointSlice'],
  populate(world) {
    const db = { namespace: world.namespace(), name: 'db' };
    addService(world, db, { selector: null });
    applyEndpoints(world, db);
  },
  operations: {
    'apply Endpoints': (world) => applyEndpoints(world),
    'rewrite Endpoints': (world) =>
      applyEndpoints(world, world.any('Endpoints', ({ metadata }) => metadata.name === 'db')?.metadata),
    'add a Service without a selector': (world) => addService(world, { name: 'db' }, { selector: null }),
    're-create Endpoints'(world) {
      const endpoints = world.any('Endpoints');
      world.delete(endpoints, world.dice.pick([{}, { propagationPolicy: 'Orphan' }]));
      if (endpoints) world.later(world.dice.duration(100), () => world.cluster.create(endpoints));
    },
    'label Endpoints': change({ labels: { team: 'a' } }, { labels: { team: null } }, { annotations: { note: 'x' } }),
    'opt Endpoints out or in': change(
      { labels: { [SKIP]: 'true' } },
      { labels: { [SKIP]: null } },
      { annotations: { [LEADER]: '' } },
    ),
  },
  slices: {
    managedBy: MIRRORED_SLICES,
    anyPortSets: true,
    exactAnnotations: true,
    due(sight, namespace, name) {
      const [service, owner] = [sight.get('Service', namespace, name), sight.get('Endpoints', namespace, name)];
      const { labels = {}, annotations = {} } = owner?.metadata ?? {};
      if (!owner || !service || service.spec.selector || labels[SKIP] === 'true' || LEADER in annotations)
        return { entries: [] };
      return { owner, labels, annotations: { ...annotations, [TRIGGER_TIME]: undefined }, entries: entriesOf(owner) };
    },
  },
};
