import type { DesiredScope } from 'kube-troupe';
import { type AnyStateMachine, createMachine } from 'xstate';
import { region } from '../service/region.ts';
import type { CheckResult, Health } from './kinds.ts';

/** What a Workload's status says, as states. Each single check runs a `probeMachine` of its own. */
export const workloadMachine: AnyStateMachine = createMachine({
  id: 'workload',
  type: 'parallel',
  states: {
    health: region({
      passing: ['Passing', 'All is well with it, with its reports and with its node.'],
      warning: ['Warning', 'It takes traffic, though a report warns or some of its addresses fail.'],
      critical: ['Critical', 'It takes no traffic.'],
      maintenance: ['Maintenance', 'It is drained on purpose.'],
    }),
    probes: region({
      none: ['noProbes', 'It has no check, or no address that may be probed.'],
      pending: ['noVerdictYet', 'No probe fails, and one has yet to reach a threshold.'],
      passing: ['allPass', 'Every probe passes.'],
      failing: ['someFail', 'A probe has failed as often in a row as its threshold allows.'],
    }),
  },
});

/** `results` are those of the `probes` that have a verdict. */
export function tellWorkloadStates(
  { send }: Pick<DesiredScope, 'send'>,
  health: Health,
  probes: number,
  results: readonly CheckResult[],
): void {
  send(health);
  if (results.some(({ passing }) => !passing)) send('someFail');
  else if (results.length < probes) send('noVerdictYet');
  else send(probes > 0 ? 'allPass' : 'noProbes');
}
