import type { AnyStateMachine } from 'xstate';
import { holding, machineWithHold } from '../service/hold.ts';

const [notNeeded, needed, published, noneReady] = ['standingBy', 'switching', 'covering', 'uncovered'];

/** Nothing in it outlasts the process: from `starting`, what the slices show leads to the right state. */
export const fallbackMachine: AnyStateMachine = machineWithHold('fallback', {
  fallback: {
    initial: 'starting',
    states: {
      starting: {
        description: 'It has yet to look at the slices.',
        on: { notNeeded, needed, published, noneReady, recovered: 'holding', unlisted: 'bridging' },
      },
      bridging: {
        description:
          'No slice lists its Pods yet, ready or not. The fallback fills in, and nothing has failed that calls for a hold.',
        on: { notNeeded, needed, published, noneReady, recovered: 'returning' },
      },
      standingBy: {
        description: 'The Service has a ready endpoint of its own, and nothing is added.',
        on: { needed, published, noneReady, unlisted: 'bridging' },
      },
      switching: {
        description: "It has none, and the fallback's endpoints are yet to be published.",
        on: { notNeeded, published, noneReady, recovered: 'holding', unlisted: 'bridging' },
      },
      covering: {
        description: "The fallback's endpoints take its traffic.",
        tags: 'covering',
        on: { notNeeded, needed, noneReady, recovered: 'holding' },
      },
      holding: holding("Its own endpoints are ready again. The fallback's stay until that has lasted for the hold.", {
        notNeeded,
        needed,
        published,
        noneReady,
        unlisted: 'covering',
      }),
      returning: {
        description:
          "The fallback's endpoints are terminating, and so still a last resort. They go once the watch shows that, which proves that it is not behind.",
        on: { notNeeded, needed, published, noneReady, unlisted: 'bridging' },
      },
      uncovered: {
        description: 'Neither the Service nor a fallback has a ready endpoint.',
        on: { notNeeded, needed, published, unlisted: 'bridging' },
      },
    },
  },
});
