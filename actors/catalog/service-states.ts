import type { DesiredScope } from 'kube-troupe';
import type { AnyStateMachine } from 'xstate';
import { DEFAULT_HOLD_SECONDS, holding, machineWithHold, type Recovered } from '../service/hold.ts';
import { traffic } from '../service/traffic.ts';
import type { CatalogService } from './kinds.ts';
import type { TierChoice } from './tiers.ts';

const [primaryServes, backupServes, recovered, recoveredManual] = ['primary', 'backup', 'holding', 'awaitingFailback'];

/** The serving tier is not kept here: the slices and the status hold it, and so it outlasts the process. */
const tier = {
  initial: 'primary',
  states: {
    primary: { description: 'No backup takes its traffic.', on: { backupServes, recovered, recoveredManual } },
    backup: {
      description: 'A backup takes its traffic, and no earlier tier is ready.',
      on: { primaryServes, recovered, recoveredManual },
    },
    holding: holding('An earlier tier is ready again. The backup serves until that has lasted for the hold.', {
      primaryServes,
      backupServes,
      recoveredManual,
    }),
    returning: {
      description: 'The hold is over, and the slices are yet to show the earlier tier.',
      on: { primaryServes, backupServes, recovered, recoveredManual },
    },
    awaitingFailback: {
      description: 'An earlier tier is ready again, and takes no traffic until someone asks for that.',
      on: { primaryServes, backupServes, recovered },
    },
  },
};

export const catalogServiceMachine: AnyStateMachine = machineWithHold('catalog', { traffic, tier });

export function tellTier(
  { subject, state, send }: Pick<DesiredScope<CatalogService>, 'subject' | 'state' | 'send'>,
  { current = 0, serving = 0, awaited, manual }: TierChoice,
): void {
  if (state.tier === 'returning' && serving < current) return;
  const holdMs = (subject.spec?.failback?.holdSeconds ?? DEFAULT_HOLD_SECONDS) * 1000;
  const hold: Recovered = { type: 'recovered', holdMs, of: awaited };
  if (awaited === undefined) send(serving === 0 ? 'primaryServes' : 'backupServes');
  else send(manual ? 'recoveredManual' : hold);
}
