import { describe, it } from 'vitest';
import { describeCluster } from '../control-plane.ts';
import { HAS_DISTRIBUTIONS } from '../harness/binaries.ts';
import { expectCleanSwap } from './expect-clean-swap.ts';
import { expectSameMetrics } from './expect-same-metrics.ts';
import { play } from './play.ts';
import { endpointsScenarios } from './scenarios/endpoints.ts';
import { hintScenarios, nodeScenarios } from './scenarios/hints.ts';
import { mirroringScenarios } from './scenarios/mirroring.ts';
import { podScenarios } from './scenarios/pods.ts';
import { sliceScenarios } from './scenarios/slices.ts';
import { transitionScenarios } from './scenarios/transitions.ts';
import { SELECTORLESS, serving, subset } from './shapes.ts';
import { useArena } from './use-arena.ts';

describeCluster('troupe and the stock controllers agree', () => {
  const arena = useArena();

  it.runIf(HAS_DISTRIBUTIONS)('on the names, labels, buckets and values of the slice metrics', async () => {
    const s = await arena.stage();
    await s.pods(1, 3, (n) => serving({ web: n % 2 ? 8080 : 9090 }));
    await s.caughtUp();
    const growth = {
      endpoints_desired: 3,
      num_endpoint_slices: 2,
      desired_endpoint_slices: 2,
      'changes operation=create': 2,
      'services_count_by_traffic_distribution traffic_distribution=PreferSameZone': 1,
    };
    const spec = { ports: [{ port: 80, targetPort: 'web' }], trafficDistribution: 'PreferSameZone' };
    await expectSameMetrics(s, 'endpoint_slice_controller_', growth, () => s.service('web', spec));
  });

  it('on the names, labels, buckets and values of the mirroring metrics', async () => {
    const s = await arena.stage();
    await s.service('db', SELECTORLESS);
    await s.caughtUp();
    const growth = {
      endpoints_desired: 3,
      num_endpoint_slices: 2,
      desired_endpoint_slices: 2,
      'changes operation=create': 2,
    };
    const subsets = [subset({ a: 80 }, ['10.0.0.1', '10.0.0.2', 'fd00::1'])];
    await expectSameMetrics(s, 'endpoint_slice_mirroring_controller_', growth, () => s.endpoints('db', subsets));
  });

  describe('that', () => {
    play(arena, { ...sliceScenarios, ...podScenarios, ...hintScenarios });
    play(arena, { ...endpointsScenarios, ...mirroringScenarios, ...transitionScenarios });
    play(arena, { 'either can take over all of that from the other': expectCleanSwap }, { alone: true });
    play(arena, nodeScenarios, { freshNodes: true });
  });
});
