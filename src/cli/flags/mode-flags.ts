import { MODES, type Mode } from '../../runtime/mode.ts';
import { booleanFlag, type Flag, flag } from './flag.ts';
import { oneOf } from './value-types.ts';

export function modeFlag(fallback: Mode): Flag<Mode> {
  const help = 'shadow writes nothing, alongside only what no stock controller writes, replace everything';
  return flag('--mode', oneOf(MODES), help, fallback);
}

/** Whether and as whom the process writes. `run` obeys them, and `rbac` grants what they need. */
export const modeFlags = {
  mode: modeFlag('shadow'),
  leaderElect: booleanFlag('--leader-elect', 'hold a Lease while writing', true),
};
