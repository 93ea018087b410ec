import { aService } from '../../../src/sim/builders.ts';
import type { Json } from '../../oracle/snapshot.ts';
import type { Operation } from '../part.ts';
import type { World } from '../world.ts';
import { CATALOG, FAILBACK, JOIN } from './catalog-model.ts';

export const DNS_NAME = 'db.example';
const NAMES = ['vm-1', 'vm-2', 'vm-3', 'vm-4', 'legacy'];
const CHOICES = [
  { prefixes: ['vm-'] },
  { prefixes: ['vm-'], names: ['legacy'] },
  { prefixes: [''], selector: { matchLabels: { tier: 'a' } } },
];
const TIERS = [
  { workloads: { names: ['vm-1', 'vm-2'] }, backups: [{ prefixes: ['vm-'] }, { names: ['legacy'] }] },
  { workloads: CHOICES[2], backups: [{ prefixes: [''] }] },
];
const FAILBACKS = [undefined, { holdSeconds: 2 }, { policy: 'Manual' }];
// No Service of the other operations has one of these numbers, so a joined one renames no port.
const [SQL, ADMIN] = [
  { targetPort: 'sql', virtualPort: 5432 },
  { targetPort: 'admin', virtualPort: 9000 },
];
const PORTS = [[SQL], [SQL], [SQL, ADMIN], [{ targetPort: 'sql' }]];
const HEALTHS = ['Passing', 'Warning', 'Critical', 'Maintenance'];

function apply(world: World, kind: string, metadata: Json, spec: object): void {
  const namespace = world.settings.namespaces[0];
  world.cluster.apply({ apiVersion: `${CATALOG}/v1alpha1`, kind, metadata: { namespace, ...metadata }, spec } as Json);
}

/** These addresses are data: the dialer and the resolver are stand-ins that send nothing. */
function newAddress(world: World): string {
  const n = world.serial();
  return world.dice.chance(0.8) ? `198.51.100.${1 + (n % 250)}` : `2001:db8:c::${(1 + (n & 0xfff)).toString(16)}`;
}

function reachable(world: World, hosts: string[]): object {
  const { dice } = world;
  const ports = { sql: { port: dice.pick([5432, 5432, 5433]) }, ...(dice.chance(0.4) && { admin: { port: 9000 } }) };
  return {
    addresses: hosts.map((host) => ({ host })),
    ports,
    locality: dice.pick([undefined, { region: 'r', zone: 'a' }]),
  };
}

export function applyWorkload(world: World, name = world.dice.pick(NAMES)): void {
  const { dice } = world;
  const hosts = [newAddress(world), ...dice.pick([[], [], [], [newAddress(world)], [DNS_NAME], ['203.0.113.1']])];
  apply(
    world,
    'Workload',
    { name, labels: { tier: dice.pick(['a', 'a', 'b']) } },
    {
      ...reachable(world, hosts),
      nodeName: dice.pick([undefined, undefined, 'rack']),
      checks: dice.pick([
        undefined,
        [{ tcpSocket: { port: 22 }, periodSeconds: 8, failureThreshold: dice.between(1, 2) }],
      ]),
    },
  );
}

export function applyCatalogService(world: World): void {
  const { dice } = world;
  const spec = {
    ...(dice.chance(0.5) ? { workloads: dice.pick(CHOICES) } : { ...dice.pick(TIERS), failback: dice.pick(FAILBACKS) }),
    ports: dice.pick(PORTS),
    whenAllProbesFail: dice.pick(['Withdraw', undefined]),
  };
  apply(world, 'CatalogService', { name: 'vms' }, spec);
}

export const addRack: Operation = (world) => apply(world, 'CatalogNode', { name: 'rack' }, {});

const remove =
  (kind: string): Operation =>
  (world) =>
    world.delete(world.any(kind));

export const CATALOG_OPERATIONS: Record<string, Operation> = {
  'apply a Workload': (world) => applyWorkload(world),
  'remove a Workload': remove('Workload'),
  'drain a Workload': (world) => world.patch(world.any('Workload'), { spec: { maintenance: world.dice.chance(0.5) } }),
  'apply a CatalogService': applyCatalogService,
  're-create a CatalogService'(world) {
    world.delete(world.any('CatalogService'));
    world.later(world.dice.duration(3000), () => applyCatalogService(world));
  },
  'ask for the way back': (world) =>
    world.patch(world.any('CatalogService'), { metadata: { annotations: { [FAILBACK]: String(world.serial()) } } }),
  'report health'(world) {
    const { dice } = world;
    const targetRef = dice.chance(0.3)
      ? { kind: 'CatalogNode', name: 'rack' }
      : { kind: 'Workload', name: dice.pick(NAMES) };
    apply(
      world,
      'HealthStatus',
      { name: `report-${dice.between(1, 3)}` },
      { targetRef, type: 'disk', status: dice.pick(HEALTHS), ttlSeconds: dice.pick([undefined, undefined, 5]) },
    );
  },
  'withdraw a report': remove('HealthStatus'),
  'add or remove a CatalogNode': (world) => (world.any('CatalogNode') ? remove('CatalogNode')(world) : addRack(world)),
  'kill or revive a backend'(world) {
    const { down } = world.outside;
    const host = world.dice.pick<Json>(world.any('Workload', ({ spec }) => spec.checks)?.spec.addresses ?? [])?.host;
    if (host && !down.delete(host)) down.add(host);
    world.note(`  down: ${[...down].join(' ')}`);
  },
  'change a DNS answer'(world) {
    world.outside.answers = world.dice.pick([
      [newAddress(world)],
      [newAddress(world), newAddress(world)],
      ['203.0.113.2'],
    ]);
    world.note(`  ${world.outside.answers.join(' ')}`);
  },
  'break DNS': (world) => (world.outside.dnsFailsUntil = world.now + world.dice.duration(20_000)),
  'write ServiceEndpoints by hand'(world) {
    const entry = () => ({ ...reachable(world, [newAddress(world)]), healthStatus: world.dice.pick(HEALTHS) });
    world.patch(world.any('CatalogService'), { spec: { workloads: null, backups: null } });
    apply(world, 'ServiceEndpoints', { name: 'vms' }, { endpoints: [entry(), entry()] });
  },
  'remove ServiceEndpoints': remove('ServiceEndpoints'),
  "take a CatalogService's name"(world) {
    const annotations = world.dice.pick([{}, { [JOIN]: 'true' }]);
    world.delete(world.any('Service', ({ metadata }) => metadata.name === 'vms'));
    world.cluster.create(
      aService('vms', { namespace: world.settings.namespaces[0], selector: { app: 'web' }, annotations }),
    );
  },
};
