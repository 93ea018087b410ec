import { expect } from 'vitest';
import { MANAGED_BY, POD_SLICES } from '../../oracle/snapshot.ts';
import { describeCluster } from '../control-plane.ts';
import { expectCleanSwap } from './expect-clean-swap.ts';
import { play } from './play.ts';
import { changeNode, createPod, POD_MOVES } from './random/pod-moves.ts';
import { RandomWalk } from './random/random-walk.ts';
import { createService, SERVICE_MOVES } from './random/service-moves.ts';
import type { Stage } from './stage.ts';
import { useArena } from './use-arena.ts';

/** DIFFERENTIAL_SEEDS=100-199 plays others, and DIFFERENTIAL_SEEDS=7 just one. */
const [FIRST = 0, LAST = FIRST] = (process.env.DIFFERENTIAL_SEEDS ?? '1-10').split('-').map(Number);
const MOVES = 60;
/** Low, so that a few Pods fill several slices. */
const LIMIT = 3;

async function wander(stage: Stage, seed: number): Promise<void> {
  const walk = new RandomWalk(stage, seed);
  const slices = await Promise.all(stage.sides.map(({ api }) => api.watch('endpointslices', stage.namespace)));
  for (const move of [changeNode, createService, createService, ...Array(14).fill(createPod)]) await walk.take(move);
  for (let moves = 1; moves <= MOVES; moves++) {
    await walk.take(walk.oneOf(walk.chance(0.5) ? POD_MOVES : SERVICE_MOVES));
    if (moves % 10 === 0) await walk.agree();
  }
  // While a Node is missing the stock controller keeps retrying, and the swap would catch it in mid-write.
  if (!walk.hasNode) await walk.take(changeNode);
  await walk.agree();
  for (const { events, stop } of slices) {
    stop();
    const written = events.map(({ object }) => object).filter((o) => o.metadata.labels[MANAGED_BY] === POD_SLICES);
    expect(written.filter(({ endpoints }) => endpoints?.length > LIMIT)).toEqual([]);
  }
}

describeCluster('troupe and the stock controllers agree', () => {
  const arena = useArena({ flags: [`--max-endpoints-per-slice=${LIMIT}`] });

  for (let seed = FIRST; seed <= LAST; seed++) {
    play(arena, { [`throughout the random changes of seed ${seed}`]: (stage) => wander(stage, seed) });
  }
  play(arena, { 'that either can take over all of that from the other': expectCleanSwap }, { alone: true });
});
