import { Bus, type BusEvents } from '../runtime/bus.ts';

type Name = keyof BusEvents;
type Listener = (event: never) => void;

const HELD: readonly Name[] = [
  'root',
  'role',
  'rival',
  'watch',
  'work',
  'write',
  'retry',
  'crash',
  'trouble',
  'measure',
  'event',
  'drift',
  'outage',
  'warning',
];

/**
 * Keeps the bus's events for listeners whose code is still being loaded. Call the result once: it hands them what they
 * missed, in order, and subscribes them. Spawns, transitions and plans are not kept.
 */
export function holdEvents(bus: Bus): (...subscribers: Partial<BusEvents>[]) => void {
  const missed: [Name, never][] = [];
  const holders = HELD.map((name): [Name, Listener] => [name, (event) => void missed.push([name, event])]);
  for (const [name, holder] of holders) bus.on(name, holder as never);
  return (...subscribers) => {
    for (const [name, holder] of holders) bus.off(name, holder as never);
    const replay = new Bus();
    for (const [name, listener] of subscribers.flatMap((listeners) => Object.entries(listeners))) {
      for (const each of [replay, bus]) each.on(name as Name, listener as never);
    }
    for (const [name, event] of missed.splice(0)) replay.emit(name, event);
  };
}
