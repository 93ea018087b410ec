import type { Fleet } from '../fleet.ts';
import { Violation } from '../violation.ts';
import type { World } from '../world.ts';
import { deadAddresses } from './frozen.ts';
import { stateFaults } from './state-faults.ts';

/** Above the longest back-off plus the longest wait for a silent watch. */
const PATIENCE_MS = 420_000;
/** Above the batch period, the garbage collector's delay and the delay with which a change of capacity is passed on. */
const STILL_MS = 2000;

/** Lets time pass, without faults, until every process has heard everything and the cluster is as the models say. */
export async function comeToRest(world: World, fleet: Fleet): Promise<void> {
  const deadline = world.now + PATIENCE_MS;
  for (;;) {
    const before = world.writes.length + world.changes;
    fleet.replenish();
    await world.pass(STILL_MS);
    const busy = world.writes.length + world.changes > before || world.writesUnderWay > 0;
    const unheard = busy ? [] : unheardBy(fleet, world);
    if (!busy && unheard.length === 0 && stateFaults(world).length === 0) return;
    if (world.now < deadline) continue;
    const recent = world.writes.filter(({ at }) => at > deadline - 90_000).map(({ text }) => text);
    const faults = [...unheard, ...stateFaults(world)];
    if (unheard.length === 0 && deadAddresses(world).length > 0) throw new Violation('no-dead-address', faults);
    throw new Violation(faults.length > 0 ? 'converges' : 'writes-stop', [...faults.slice(0, 5), ...recent.slice(-3)]);
  }
}

/** Lets time pass, and objects to any write. */
export async function expectSilence(world: World, ms: number): Promise<void> {
  const from = world.writes.length;
  await world.pass(ms);
  const writes = world.writes.slice(from).map(({ text }) => text);
  if (writes.length > 0) throw new Violation('writes-stop', writes);
}

function unheardBy(fleet: Fleet, { parts, history, settings, now }: World): string[] {
  if (!fleet.isComplete) return ['a process has not started, or none leads'];
  const kinds = new Set(parts.flatMap(({ reads }) => reads));
  return fleet.processes.flatMap(({ name, link, retryDueAt }) => [
    ...(retryDueAt >= now ? [`${name} has yet to try again`] : []),
    ...(link.isTroubled ? [`${name} still waits for an answer`] : []),
    ...[...kinds]
      .filter((kind) =>
        settings.namespaces.some((namespace) => {
          const told = link.toldIn(namespace)[kind];
          return told === undefined || history.changes(kind, told, namespace).length > 0;
        }),
      )
      .map((kind) => `${name} is behind on ${kind}`),
  ]);
}
