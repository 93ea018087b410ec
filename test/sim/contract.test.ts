import { describe } from 'vitest';
import { EmbeddedCluster } from '../../src/sim/embedded-cluster.ts';
import { seededRandom } from '../../src/sim/seeded-random.ts';
import { type Clock, systemClock } from '../../src/base/clock.ts';
import type { Subject } from './contract/client.ts';
import { apiServerContract } from './contract.ts';

describe('the embedded cluster', () => {
  const hurried: Clock = { ...systemClock, setTimeout: (callback, ms) => setTimeout(callback, ms / 100) };
  const cluster = new EmbeddedCluster({ clock: hurried, random: seededRandom(1) });
  const subject: Subject = {
    transport: cluster.connect(),
    compact: () => cluster.compact(),
    register: (resource) => cluster.register(resource),
  };
  apiServerContract(() => subject);
});
