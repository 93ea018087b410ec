import { aPod, aService } from '../../../src/sim/builders.ts';
import { type Json, MANAGED_BY, MIRRORED_SLICES, POD_SLICES, SERVICE_NAME } from '../../oracle/snapshot.ts';
import type { Call } from '../faults/call.ts';
import type { Fleet } from '../fleet.ts';
import { addressesFor, isPodReady, setReady } from '../operations/pods.ts';
import { COVERS } from '../parts/fallback.ts';
import { Violation } from '../violation.ts';
import type { World } from '../world.ts';
import { comeToRest } from './come-to-rest.ts';
import { isClosing } from './is-closing.ts';
import { stateFaults } from './state-faults.ts';

type Probe = (world: World, fleet: Fleet) => Promise<void>;

/** A change may wait for the batch period and for the rate limit, and for nothing else. */
const PROMPT_MS = 2500;

async function flipReadiness(world: World, fleet: Fleet): Promise<void> {
  const { now } = world.history;
  const pod = world.any('Pod', (each) => !isClosing(now, each));
  if (!pod) return;
  const from = world.writes.length;
  setReady(world, pod, !isPodReady(pod));
  await comeToRest(world, fleet);
  const seen = new Set<string>();
  for (const { kind, object, text } of world.writes.slice(from)) {
    const { namespace, labels } = object.metadata ?? {};
    const service = kind === 'EndpointSlice' && now.get('Service', namespace, labels?.[SERVICE_NAME]);
    if (!service || isClosing(now, service) || service.metadata.annotations?.['service.kubernetes.io/topology-mode'])
      continue;
    // A failover moves all of a Service's endpoints.
    if (labels[MANAGED_BY] === COVERS) continue;
    // Nobody packs frozen slices, so an outsider's copy of one stays, and follows the same Pods.
    const frozen = !service.spec.selector || service.spec.type === 'ExternalName';
    if (frozen && object.metadata.name.startsWith('copy-')) continue;
    // One that an outsider has filled over the limit is split at its next write, which creates another.
    if (frozen && labels[MANAGED_BY] === POD_SLICES && object.metadata.generation === 1) continue;
    // A leftover Endpoints object can list one Pod in several subsets, each with its own mirror.
    const ports = labels[MANAGED_BY] === MIRRORED_SLICES && JSON.stringify(object.ports);
    const family = `${service.metadata.uid} ${labels[MANAGED_BY]} ${object.addressType} ${ports}`;
    if (seen.has(family)) throw new Violation('one-write', `${pod.metadata.name} has cost a second write: ${text}`);
    seen.add(family);
  }
}

async function restart(world: World, fleet: Fleet): Promise<void> {
  const from = world.writes.length;
  await fleet.stop();
  await comeToRest(world, fleet);
  const { now } = world.history;
  // A new process learns that a namespace is terminating only by being refused.
  const made = world.writes.slice(from).filter(({ object }) => !object.metadata || !isClosing(now, object));
  if (made.length > 0)
    throw new Violation(
      'quiet-restart',
      made.map(({ text }) => text),
    );
}

const openNamespaces = ({ settings, history }: World) =>
  settings.namespaces.filter((namespace) => !isClosing(history.now, { metadata: { namespace } }));

/** Creates a Service and its Pods where that is possible, and returns all of them. */
function deploy(world: World, name: string, pods: number, namespace = openNamespaces(world)[0]): Json[] {
  if (!namespace) return [];
  const options = () => ({ namespace, ips: addressesFor(world), node: world.any('Node')?.metadata.name });
  return [
    ...Array.from({ length: pods }, (_, n) => world.cluster.create(aPod(`${name}-${n}`, options()))),
    world.cluster.create(aService(name, { namespace })),
  ];
}

const concerns = ({ writes, kind, name, body }: Call, service: string) =>
  writes && kind !== 'Event' && (name || body.metadata.name || body.metadata.generateName).startsWith(service);

/** A watch that has missed nothing may still be waiting out the last storm, as for a request that was lost in it. */
async function outwaitBackoffs(world: World, fleet: Fleet): Promise<void> {
  const retrying = () =>
    fleet.processes.some(({ runtime }) => runtime.caches.watches.some(({ phase }) => phase !== 'watching'));
  for (let seconds = 0; seconds < 120 && retrying(); seconds++) await world.pass(1000);
}

/** While one Service is in trouble, another is published at once. */
function besideTrouble(pods: number, fates: object[]): Probe {
  return async (world, fleet) => {
    await outwaitBackoffs(world, fleet);
    const fate = world.dice.pick(fates);
    world.weather.rules.add((call) => concerns(call, 'troubled') && fate);
    const objects = deploy(world, 'troubled', pods);
    await world.pass(world.dice.duration(3000));
    objects.push(...deploy(world, 'bystander', 2));
    await world.pass(PROMPT_MS);
    const late = stateFaults(world).filter((fault) => fault.includes('bystander'));
    if (late.length > 0) throw new Violation('isolation', [`beside a Service with ${JSON.stringify(fate)}`, ...late]);
    world.weather.clear();
    for (const object of objects.reverse()) world.delete(object);
    await comeToRest(world, fleet);
  };
}

/** Every write in one namespace meets the same fate, for more Services than there are workers. The other stays prompt. */
async function besideHostileNamespace(world: World, fleet: Fleet): Promise<void> {
  const [calm, hostile] = openNamespaces(world);
  if (!hostile) return;
  const fate = world.dice.pick([
    { refuse: 429, byWebhook: true },
    { thereMs: 10_000 },
    { lost: true },
    { refuse: 403 },
  ]);
  const objects = deploy(world, 'bystander', 2, calm);
  await comeToRest(world, fleet);
  world.count('a hostile namespace, at work');
  world.weather.rules.add(({ writes, kind, namespace }) => writes && kind !== 'Lease' && namespace === hostile && fate);
  for (let n = 0; n <= world.settings.flags.concurrency; n++) objects.push(...deploy(world, `hostile${n}`, 1, hostile));
  await world.pass(world.dice.duration(12_000));
  setReady(world, objects[0], false);
  await world.pass(PROMPT_MS);
  const late = stateFaults(world).filter((fault) => fault.includes('bystander'));
  if (late.length > 0) throw new Violation('isolation', [`beside a namespace with ${JSON.stringify(fate)}`, ...late]);
  world.weather.clear();
  for (const object of objects.reverse()) world.delete(object);
  await comeToRest(world, fleet);
}

/** A process starts while it may not read one kind. The types that do not need it get on with their work. */
async function forbidKind(world: World, fleet: Fleet): Promise<void> {
  const forbidden = world.dice.pick(world.parts.flatMap(({ reads }) => reads));
  const refuse = world.dice.pick([403, 404]);
  await fleet.stop();
  world.weather.rules.add(({ kind, writes }) => kind === forbidden && !writes && { refuse });
  const objects = deploy(world, 'bystander', 2);
  fleet.replenish();
  await world.pass(2 * PROMPT_MS);
  const free = world.parts.filter(({ reads }) => !reads.includes(forbidden));
  const late = stateFaults(world, free);
  if (late.length > 0) throw new Violation('isolation', [`while ${forbidden} cannot be read`, ...late]);
  world.weather.clear();
  for (const object of objects.reverse()) world.delete(object);
  await comeToRest(world, fleet);
}

/** Experiments on a cluster at rest, each of which leaves it at rest. */
export const PROBES: Record<string, Probe> = {
  'a readiness change': flipReadiness,
  'a restart': restart,
  'a failing Service': besideTrouble(3, [
    { refuse: 403 },
    { refuse: 409 },
    { refuse: 422 },
    { refuse: 500 },
    { lost: true },
  ]),
  'a huge Service': besideTrouble(24, [{ thereMs: 900 }]),
  'a hostile namespace': besideHostileNamespace,
  'a forbidden kind': forbidKind,
};
