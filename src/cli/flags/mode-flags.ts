import { MODES } from '../../runtime/mode.ts';
import { booleanFlag, flag } from './flag.ts';
import { oneOf } from './value-types.ts';

/** Whether and as whom the process writes. `run` obeys them, and `rbac` grants what they need. */
export const modeFlags = {
  mode: flag(
    '--mode',
    oneOf(MODES),
    'shadow writes nothing, alongside only what no stock controller writes, replace everything',
    'shadow',
  ),
  leaderElect: booleanFlag('--leader-elect', 'hold a Lease while writing', true),
};
