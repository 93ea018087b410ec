import { INCIDENTS } from './faults/incidents.ts';
import type { Fleet } from './fleet.ts';
import { NODE_OPERATIONS } from './operations/nodes.ts';
import { POD_OPERATIONS } from './operations/pods.ts';
import { SERVICE_OPERATIONS } from './operations/services.ts';
import { SLICE_OPERATIONS } from './operations/slices.ts';
import type { Operation, Part } from './part.ts';
import type { World } from './world.ts';

/** These move endpoints between slices, which is where the order of writes matters. */
const STAPLES = [
  'flip a Pod',
  'scale up',
  'scale down',
  'change ports',
  'rewrite Endpoints',
  'apply a Workload',
  'rewrite a hand-made slice',
];

/** Those on the kinds that the parts read, and their own. */
export function operationsOf(parts: readonly Part[]): Record<string, Operation> {
  const byKind = {
    Pod: POD_OPERATIONS,
    Service: SERVICE_OPERATIONS,
    Node: NODE_OPERATIONS,
    EndpointSlice: SLICE_OPERATIONS,
  };
  const common = parts.flatMap(({ reads }) => reads.map((kind) => byKind[kind]));
  return Object.assign({}, ...common, ...parts.map(({ operations }) => operations));
}

/** A spell of changes and faults, each drawn from a few. When it returns, no new fault or change will come. */
export async function storm(world: World, fleet: Fleet): Promise<void> {
  const { dice, weather } = world;
  const operations = operationsOf(world.parts);
  const own = world.parts.flatMap((part) => dice.some(Object.keys(part.operations ?? {}), 0.4));
  const names = Object.keys(operations);
  const staples = dice.some(STAPLES.filter((name) => name in operations));
  const changes = [dice.pick(names), ...staples, ...own, ...dice.some(names, dice.pick([0.1, 0.3, 0.7]))];
  const incidents = dice.some(Object.keys(INCIDENTS), dice.pick([0.15, 0.4]));
  const longestGapMs = dice.pick([30, 1000, world.settings.elect ? 30_000 : 10_000]);
  world.note('== a storm');
  // A leader that wakes in the middle of a plan is the hardest case for the Lease.
  weather.storm(world.settings.elect && dice.chance(0.6) ? ['pause during a write'] : []);
  for (let steps = dice.between(4, 30); steps > 0; steps--) {
    if (dice.chance(0.6)) fleet.replenish();
    const process = dice.chance(0.25) && dice.pick(fleet.processes);
    const name = dice.pick(process && incidents.length > 0 ? incidents : changes);
    world.count(name);
    world.note(name in INCIDENTS ? `${process.name}: ${name}` : name);
    world.attempt(() => (INCIDENTS[name] ?? operations[name])(world, process));
    if (dice.chance(0.8)) await world.pass(dice.duration(longestGapMs));
  }
  await world.pass(dice.duration(world.settings.elect ? 80_000 : 20_000));
  world.note('== faults stop');
  world.calm();
  for (const { clock } of fleet.processes) clock.resume(true);
}
