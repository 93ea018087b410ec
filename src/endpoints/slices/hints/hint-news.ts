import type { FamilyReport } from '../plan-slices.ts';

/** Whether hints in proportion are asked for and, if they are, given. */
export type HintState = 'unasked' | 'on' | 'off';

export interface HintNews {
  readonly state: HintState;
  readonly events: readonly [type: 'Normal' | 'Warning', reason: string, message: string][];
}

/** The Events that a change of the hint state deserves. Staying in a state is no news. */
export function hintNews(last: HintState, asked: boolean, families: readonly FamilyReport[]): HintNews {
  const hindered = families.filter(({ hintObstacle }) => hintObstacle !== undefined);
  const state = asked ? (hindered.length > 0 ? 'off' : 'on') : 'unasked';
  const disabled = (why: string) => ['Warning', 'TopologyAwareHintsDisabled', why] satisfies HintNews['events'][0];
  if (state === last) return { state, events: [] };
  if (state === 'on')
    return { state, events: [['Normal', 'TopologyAwareHintsEnabled', 'Endpoints now have zone hints']] };
  if (state === 'unasked') {
    return { state, events: last === 'on' ? [disabled('The topology-mode annotation no longer asks for hints')] : [] };
  }
  return { state, events: hindered.map(({ family, hintObstacle }) => disabled(`No ${family} hints: ${hintObstacle}`)) };
}
