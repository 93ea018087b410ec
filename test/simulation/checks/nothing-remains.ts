import type { Fleet } from '../fleet.ts';
import { Violation } from '../violation.ts';
import type { World } from '../world.ts';
import { comeToRest } from './come-to-rest.ts';

/** Deletes everything, then compares the processes with new ones, which have never seen an object. */
export async function checkNothingRemains(world: World, fleet: Fleet): Promise<void> {
  const { now } = world.history;
  const kinds = [...new Set(['Service', ...world.parts.flatMap(({ reads }) => reads)])];
  const all = () => kinds.flatMap((kind) => now.list(kind));
  // What the controller makes in the meantime goes in the next round.
  while (all().length > 0) {
    for (const { kind, metadata } of all()) {
      const current = () => now.get(kind, metadata.namespace ?? '', metadata.name);
      if (metadata.finalizers) world.patch(current(), { metadata: { finalizers: null } });
      world.delete(current());
      if (world.dice.chance(0.1)) await world.pass(world.dice.duration(100));
    }
    await comeToRest(world, fleet);
  }
  // Events that are still queued go out, and an actor that has crashed is restarted to find nothing left.
  await world.pass(8000);

  const remains = fleet.processes.flatMap(({ runtime: { pools, router, caches }, gauges }) => [
    ...[...pools].flatMap(([type, { actors }]) =>
      [...actors].map(([key, { state }]) => `the actor ${type} ${key}, ${state}`),
    ),
    ...(router.entries > 0 ? [`${router.entries} index entries`] : []),
    ...caches.watches.filter(({ kind }) => caches.storeOf(kind).size > 0).map(({ kind }) => `cached ${kind.plural}`),
    ...[...gauges].filter(([, value]) => value !== 0).map((gauge) => gauge.join(' = ')),
  ]);
  if (remains.length > 0) throw new Violation('nothing-remains', remains);

  const timers = () => fleet.processes.reduce((sum, { clock }) => sum + clock.pendingTimers, 0);
  // A watch that has just reopened has a second timer for 5 s.
  const atFirst = timers();
  await world.pass(6000);
  const used = Math.min(atFirst, timers());
  await fleet.stop();
  await comeToRest(world, fleet);
  if (used > timers()) throw new Violation('nothing-remains', `${used} timers, where new processes have ${timers()}`);
  await fleet.stop();
}
