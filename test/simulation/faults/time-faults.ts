import type { World } from '../world.ts';
import type { ProcessClock } from './process-clock.ts';

type TimeFault = (world: World, process: { clock: ProcessClock }) => void;

const HOUR_MS = 3_600_000;

/** The lengths lie on both sides of the renew deadline and of the Lease's duration. */
function resumeLater(world: World, clock: ProcessClock): void {
  const [ms, timersFirst] = [world.dice.pick([300, 4000, 9000, 14_000, 20_000, 70_000]), world.dice.chance(0.5)];
  world.note(`  for ${ms} ms`);
  world.later(ms, () => clock.resume(timersFirst));
}

const jump: TimeFault = ({ dice }, { clock }) => {
  if (!clock.everSuspended) clock.skewMs += dice.pick([-1, -1, 1]) * dice.pick([5000, 60_000, 30 * HOUR_MS]) + 1;
};

/** No process can tell the time once both of its clocks have failed, so it is either suspended or jumps, never both. */
export const TIME_FAULTS: Record<string, TimeFault> = {
  'clock jump': jump,
  'long pause'(world, process) {
    process.clock.pause();
    if (world.dice.chance(0.6)) jump(world, process);
    resumeLater(world, process.clock);
  },
  'suspended machine'(world, { clock }) {
    if (clock.skewMs !== 0) return;
    clock.suspend();
    resumeLater(world, clock);
  },
};
