import { comeToRest, expectSilence } from './checks/come-to-rest.ts';
import { failOverAndBack } from './checks/failover.ts';
import { compareWithFaultFreeRun } from './checks/fault-free-run.ts';
import { checkNothingRemains } from './checks/nothing-remains.ts';
import { PROBES } from './checks/probes.ts';
import { Dice } from './dice.ts';
import { Fleet } from './fleet.ts';
import { addNode, NODE_NAMES } from './operations/nodes.ts';
import { addPod } from './operations/pods.ts';
import { addService } from './operations/services.ts';
import { ALL_PARTS } from './parts/all-parts.ts';
import { drawFlags, drawSettings } from './settings.ts';
import { storm } from './storm.ts';
import { Violation } from './violation.ts';
import { World } from './world.ts';

export interface Run {
  readonly seed: number;
  readonly violation?: Violation;
  readonly trace: readonly string[];
  readonly tally: ReadonlyMap<string, number>;
  readonly writes: number;
  readonly virtualMs: number;
}

/** Mostly just past the wait for an echo, as idle time is dear. The longest is past the longest back-off. */
const SILENCES_MS = [6000, 6000, 6000, 65_000];

/**
 * One life of a cluster. The seed decides all of it: the types, one or two namespaces, the flags, and whether two
 * replicas elect a leader. Slice limits are mostly 1 to 5, so that a dozen Pods fill several slices. Each storm draws
 * on a random subset of the changes and faults, since a few faults repeated reach states that all of them together
 * would only scramble. Two leaders arise when a paused one wakes beside its successor. In a slice's line of the trace,
 * `!` marks an unready address and `>a` a hint for zone `a`.
 */
export async function simulate(seed: number, parts = ALL_PARTS): Promise<Run> {
  const dice = new Dice(seed);
  const chosen = parts.filter(({ share = 0.3 }) => dice.chance(share));
  const world = new World(dice, drawSettings(dice), chosen.length > 0 ? chosen : [parts[0]]);
  world.note(`${world.parts.map(({ name }) => name).join()} ${JSON.stringify(world.settings)}`);
  const violation = await live(world, new Fleet(world)).then(
    () => undefined,
    (error) => (error instanceof Violation ? error : new Violation('no-crash', error.stack)),
  );
  return { seed, violation, trace: world.trace, tally: world.tally, writes: world.writes.length, virtualMs: world.now };
}

/** What failed, and how to see it again. */
export function report({ seed, violation }: Run): string {
  const detail = violation.message.replaceAll(/^/gm, '  ');
  return `seed ${seed} breaks ${violation.invariant}:\n${detail}\n  replay: npm run simulate -- --seed ${seed}`;
}

async function live(world: World, fleet: Fleet): Promise<void> {
  const { dice } = world;
  populate(world);
  if (dice.chance(0.5)) await comeToRest(world, fleet);
  await storm(world, fleet);
  await comeToRest(world, fleet);
  await expectSilence(world, dice.pick(SILENCES_MS));
  await compareWithFaultFreeRun(world);

  for (const name of ['a readiness change', dice.pick(Object.keys(PROBES))]) {
    world.note(`== ${name}`);
    world.count(name);
    await PROBES[name](world, fleet);
  }
  if (dice.chance(0.3)) await failOverAndBack(world, fleet);
  if (dice.chance(0.2)) {
    await fleet.stop();
    world.settings.flags = drawFlags(dice);
    world.note(`== new flags ${JSON.stringify(world.settings.flags)}`);
  }
  await storm(world, fleet);
  await comeToRest(world, fleet);
  world.note('== all is deleted');
  await checkNothingRemains(world, fleet);
}

function populate(world: World): void {
  for (const name of NODE_NAMES) addNode(world, name);
  for (let n = world.dice.between(2, 10); n > 0; n--) addPod(world);
  for (let n = world.dice.between(1, 3); n > 0; n--) world.attempt(() => addService(world));
  for (const part of world.parts) part.populate?.(world);
}
