import { aPod } from '../../../src/sim/builders.ts';
import type { Json } from '../../oracle/snapshot.ts';
import type { Operation } from '../part.ts';
import type { World } from '../world.ts';
import { NODE_NAMES } from './nodes.ts';

export const APPS = ['web', 'web', 'api'];

export const isPodReady = ({ status }: Json): boolean =>
  status?.conditions?.some(({ type, status }) => type === 'Ready' && status === 'True') ?? false;

/** A new address of each family. */
export function addressesFor(world: World): string[] {
  const n = world.serial();
  return [`10.${128 + (n >> 16)}.${(n >> 8) & 255}.${n & 255}`, `fd00::1:${(n & 0xffff).toString(16)}`];
}

export function setReady(world: World, pod: Json, ready: boolean): void {
  const lastTransitionTime = new Date(world.clock.now()).toISOString().replace(/\.\d+/, '');
  world.patch(pod, {
    status: { conditions: [{ type: 'Ready', status: ready ? 'True' : 'False', lastTransitionTime }] },
  });
}

export function addPod(
  world: World,
  { namespace = world.namespace(), name = `pod-${world.serial()}`, labels }: Json = {},
) {
  const { dice } = world;
  const [v4, v6] = addressesFor(world);
  const port = [{ name: 'http', containerPort: dice.pick([8080, 8080, 8080, 9090]) }];
  const options = {
    namespace,
    labels: labels ?? { app: dice.pick(APPS), tier: dice.pick(['front', 'back']) },
    ips: dice.pick([[v4], [v4], [v4, v6], [v4, v6], [v4, v6], [v6, v4], []]),
    node: dice.chance(0.03) ? null : dice.pick(NODE_NAMES),
    ready: dice.chance(0.85),
    ...dice.pick([{ ports: port }, { ports: port }, { ports: port }, { ports: [], sidecarPorts: port }, { ports: [] }]),
    ...(dice.chance(0.15) && { hostname: name, subdomain: dice.pick(APPS) }),
  };
  world.cluster.create(aPod(name, options));
}

function setAddresses(world: World, pod: Json, ips: string[]): void {
  world.patch(pod, { status: { podIP: ips[0] ?? null, podIPs: ips.map((ip) => ({ ip })) } });
}

function flip(world: World): void {
  const pod = world.any('Pod');
  if (pod) setReady(world, pod, !isPodReady(pod));
}

export const POD_OPERATIONS: Record<string, Operation> = {
  'add a Pod': (world) => addPod(world),
  'scale up'(world) {
    for (let n = world.dice.between(2, 5); n > 0; n--) addPod(world);
  },
  'scale down'(world) {
    for (let n = world.dice.between(2, 5); n > 0; n--) world.delete(world.any('Pod'));
  },
  'flip a Pod': flip,
  'flip several Pods'(world) {
    for (let n = 0; n < 3; n++) flip(world);
  },
  'flap a Pod'(world) {
    const pod = world.any('Pod', isPodReady);
    if (!pod) return;
    setReady(world, pod, false);
    world.later(world.dice.duration(1500), () => setReady(world, pod, true));
  },
  'terminate a Pod': (world) => world.delete(world.any('Pod'), {}),
  'remove a Pod': (world) =>
    world.delete(world.any('Pod', ({ metadata }) => metadata.deletionTimestamp) ?? world.any('Pod')),
  're-create a Pod'(world) {
    const pod = world.any('Pod');
    if (!pod) return;
    world.delete(pod);
    addPod(world, pod.metadata);
    if (world.dice.chance(0.5)) world.patch(pod, { status: pod.status });
  },
  'relabel a Pod'(world) {
    const labels = world.dice.pick([
      { app: 'web' },
      { app: 'api' },
      { app: null },
      { tier: 'front' },
      { tier: 'back' },
    ]);
    world.patch(world.any('Pod'), { metadata: { labels } });
  },
  'readdress a Pod'(world) {
    const [v4, v6] = addressesFor(world);
    setAddresses(world, world.any('Pod'), world.dice.pick([[v4], [v4, v6], [v6], [], ['169.254.0.9', v6]]));
  },
  'fail a Pod': (world) => world.patch(world.any('Pod'), { status: { phase: 'Failed' } }),
  'touch a Pod': (world) => world.patch(world.any('Pod'), { metadata: { annotations: { n: String(world.serial()) } } }),
};
