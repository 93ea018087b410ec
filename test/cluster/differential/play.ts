import { it } from 'vitest';
import { HAS_DISTRIBUTIONS, HAS_POLICIES } from '../harness/binaries.ts';
import type { Stage } from './stage.ts';
import type { Arena } from './use-arena.ts';

/** Scenarios under their titles. Each starts in an empty namespace and checks itself with `stage.agree`.
 * One that depends on `trafficDistribution` or on refused writes says so in its title. */
export type Scenarios = Record<string, (stage: Stage) => Promise<unknown>>;

/** Declares a test per scenario. They run side by side, unless they are `alone` or need `freshNodes`. */
export function play(arena: Arena, scenarios: Scenarios, { alone = false, freshNodes = false } = {}): void {
  // oxlint-disable-next-line vitest/expect-expect -- the assertions are in the scenarios
  it.for(Object.entries(scenarios))(
    '%s',
    { concurrent: !alone && !freshNodes, timeout: 300_000 },
    async ([title, scenario], { skip }) => {
      skip(!HAS_DISTRIBUTIONS && title.includes('trafficDistribution'), 'the server lacks this field');
      skip(!HAS_POLICIES && title.includes('refused writes'), 'the server lacks admission policies');
      if (freshNodes) await arena.resetNodes();
      await scenario(await arena.stage());
    },
  );
}
