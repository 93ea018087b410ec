import { describeCluster } from '../control-plane.ts';
import { endpointsFaults } from './faults/endpoints.ts';
import { mirroringFaults } from './faults/mirroring.ts';
import { processFaults } from './faults/process.ts';
import { clusterWideFaults, sliceFaults } from './faults/slices.ts';
import { play } from './play.ts';
import { SUBJECT, useArena } from './use-arena.ts';

// DIFFERENTIAL_SUBJECT=stock KUBE_TROUPE_WAIT_MS=5000 shows the stock controllers failing these.
describeCluster('where the stock controllers are or were wrong', () => {
  const arena = useArena({ runners: [SUBJECT] });

  play(arena, { ...endpointsFaults, ...sliceFaults, ...mirroringFaults });
  play(arena, clusterWideFaults, { alone: true });
  play(arena, processFaults, { alone: true });
});
