import { aService } from '../../../src/sim/builders.ts';
import { FOREIGN } from '../checks/foreign-metadata.ts';
import type { Operation } from '../part.ts';
import type { World } from '../world.ts';

export const SERVICE_NAMES = ['web', 'api', 'front'];
const SELECTORS = [{ app: 'web' }, { app: 'web' }, { app: 'api' }, { tier: 'front' }, { app: 'web', tier: 'back' }];
const NAMED = { name: 'http', port: 80, targetPort: 'http' };
const NUMBERED = { name: 'http', port: 80, targetPort: 8080 };
const METRICS = { name: 'metrics', port: 81, targetPort: 9100, appProtocol: 'http' };
const PORTS = [[NUMBERED], [NAMED], [NAMED, METRICS], [METRICS, NUMBERED], [{ port: 53, protocol: 'UDP' }]];
const TOPOLOGY = 'service.kubernetes.io/topology-mode';
const DISTRIBUTIONS = ['PreferClose', 'PreferSameNode', null];

export function addService(
  world: World,
  { namespace = world.namespace(), name = world.dice.pick(SERVICE_NAMES) } = {},
  more = {},
) {
  const { dice } = world;
  const headless = dice.chance(0.2);
  const options = {
    namespace,
    headless,
    selector: dice.pick(SELECTORS),
    ports: headless && dice.chance(0.4) ? [] : dice.pick(PORTS),
    ipFamilies: dice.pick([['IPv4'], ['IPv4'], ['IPv4', 'IPv6'], ['IPv6']]),
    publishNotReadyAddresses: dice.chance(0.1),
    ...dice.pick([{}, {}, { annotations: { [TOPOLOGY]: 'Auto' } }, { trafficDistribution: dice.pick(DISTRIBUTIONS) }]),
  };
  world.cluster.create(aService(name, { ...options, ...more }));
}

const change =
  (patches: object[]): Operation =>
  (world) =>
    world.patch(world.any('Service'), world.dice.pick(patches));
const specs = (...list: object[]) => change(list.map((spec) => ({ spec })));

export const SERVICE_OPERATIONS: Record<string, Operation> = {
  'add a Service': (world) => addService(world),
  'delete a Service'(world) {
    const propagationPolicy = world.dice.pick(['Background', 'Background', 'Foreground', 'Orphan']);
    const service = world.any('Service');
    world.delete(service, { propagationPolicy });
    if (service && world.dice.chance(0.7))
      world.later(world.dice.duration(5000), () => addService(world, service.metadata));
  },
  're-create a Service'(world) {
    const service = world.any('Service');
    if (!service) return;
    world.delete(service, world.dice.chance(0.7) ? {} : { propagationPolicy: 'Orphan' });
    if (world.dice.chance(0.5)) world.cluster.create(service);
    else addService(world, service.metadata);
  },
  'change ports': specs(...PORTS.map((ports) => ({ ports }))),
  'change a selector': specs(...SELECTORS.map((selector) => ({ selector: { app: null, tier: null, ...selector } }))),
  'remove a selector': specs({ selector: null }),
  'change a type': specs(
    { type: 'ExternalName', externalName: 'example.com' },
    { type: 'ClusterIP', externalName: null },
  ),
  'change families': specs({ ipFamilyPolicy: 'PreferDualStack' }, { ipFamilyPolicy: 'SingleStack' }),
  'publish unready Pods': specs({ publishNotReadyAddresses: true }, { publishNotReadyAddresses: null }),
  'change hints': change([
    ...['Auto', null].map((mode) => ({ metadata: { annotations: { [TOPOLOGY]: mode } } })),
    ...DISTRIBUTIONS.map((trafficDistribution) => ({ spec: { trafficDistribution } })),
  ]),
  'relabel a Service': change(['a', 'b', null].map((team) => ({ metadata: { labels: { team } } }))),
  'hold or release a Service': change([[`${FOREIGN}hold`], null].map((finalizers) => ({ metadata: { finalizers } }))),
  'terminate a namespace'(world) {
    const name = world.namespace();
    if (world.dice.chance(0.5)) return;
    world.cluster.delete('Namespace', '', name);
    world.later(world.dice.duration(60_000), () => {
      for (const pod of world.history.now.list('Pod', name)) world.delete(pod);
      if (!world.cluster.finalizeNamespace(name)) return;
      world.cluster.create({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } });
      addService(world, { namespace: name });
    });
  },
};
