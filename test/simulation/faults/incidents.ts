import { type ControllerProcess, INJECTED } from '../controller-process.ts';
import { POD_OPERATIONS } from '../operations/pods.ts';
import { SERVICE_OPERATIONS } from '../operations/services.ts';
import type { World } from '../world.ts';
import type { Call } from './call.ts';
import { TIME_FAULTS } from './time-faults.ts';
import type { Fate } from './weather.ts';

type Incident = (world: World, process: ControllerProcess) => void;

function anyKind({ dice, parts, settings }: World): string {
  return dice.pick([...parts.flatMap(({ reads }) => reads), 'EndpointSlice', ...(settings.elect ? ['Lease'] : [])]);
}

function watchesOf({ link }: ControllerProcess, kind?: string) {
  return [...link.open]
    .filter(([, call]) => call.verb === 'watch' && (!kind || call.kind === kind))
    .map(([reply]) => reply);
}

/** Gives some of a process's requests a fate for a while. */
function spell(
  world: World,
  { name }: ControllerProcess,
  ms: number,
  applies: (call: Call) => boolean,
  fate: Fate,
): void {
  const rule = (call, process) => process === name && applies(call) && fate;
  world.note(`  for ${ms} ms`);
  world.weather.rules.add(rule);
  world.clock.setTimeout(() => world.weather.rules.delete(rule), ms);
}

/** The operation happens while the watch is down, and its events are then forgotten, so only a list can show it. */
function hiddenByRelist(kind: string, operation: (world: World) => void): Incident {
  return (world, process) => {
    for (const watch of watchesOf(process, kind)) watch.reset(0);
    for (const watch of watchesOf(process, kind)) watch.silent = true;
    operation(world);
    world.cluster.compact();
  };
}

/** The faults that strike a watch, a process or its whole connection. */
export const INCIDENTS: Record<string, Incident> = {
  'dropped watch'(world, process) {
    for (const watch of watchesOf(process, anyKind(world))) watch.reset(0);
  },
  'stalled watch'(world, process) {
    const kind = anyKind(world);
    world.note(`  of ${kind}`);
    for (const watch of watchesOf(process, kind)) watch.silent = true;
  },
  'lagging watch'(world, { name }) {
    const [kind, ms] = [anyKind(world), world.dice.pick([0, 300, 2000, 2000, 12_000])];
    world.note(`  of ${kind}, by ${ms} ms`);
    world.weather.lagMs.set(`${name} ${kind}`, ms);
  },
  compaction({ cluster }) {
    cluster.breakWatches();
    cluster.compact();
  },
  'relist hides a re-created Pod': hiddenByRelist('Pod', POD_OPERATIONS['re-create a Pod']),
  'relist hides a re-created Service': hiddenByRelist('Service', SERVICE_OPERATIONS['re-create a Service']),
  'relist hides deleted slices'(world, process) {
    const mine = () => world.any('EndpointSlice');
    hiddenByRelist('EndpointSlice', () => world.later(50, () => world.delete(mine())))(world, process);
    const ms = 100 + world.dice.duration(8000);
    spell(world, process, ms, ({ kind, verb }) => kind === 'EndpointSlice' && verb === 'watch', { refuse: 503 });
    world.later(ms, () => world.cluster.compact());
  },
  'forbidden kind'(world, process) {
    const kind = anyKind(world);
    spell(world, process, world.dice.duration(20_000), (call) => call.kind === kind, { refuse: 403 });
  },
  partition(world, process) {
    const instead = world.dice.pick(['reset', 'silence'] as const);
    for (const watch of watchesOf(process)) {
      if (instead === 'reset') watch.reset(0);
      watch.silent = true;
    }
    spell(world, process, 500 + world.dice.duration(40_000), () => true, { lost: true, instead });
  },
  kill: (_, process) => process.crash(),
  'graceful stop': (_, process) => process.stop(),
  ...TIME_FAULTS,
  'actor throws'({ dice }, { runtime, clock }) {
    clock.defer(() =>
      dice.pick([...runtime.pools.values()].flatMap(({ actors }) => [...actors.values()]))?.fail(INJECTED),
    );
  },
};
