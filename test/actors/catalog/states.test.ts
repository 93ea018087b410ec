import { expect, test } from 'vitest';
import { CHECKED, startCatalog } from './rig.ts';

test('a Workload shows its health and its probes, and its CatalogService its traffic', async () => {
  const { bed, network, service, workload } = startCatalog();
  const states = {};
  bed.runtime.bus.on('region', ({ actor, to }) => (states[actor.key] = to));
  const after = async (ms) => {
    await bed.clock.advance(ms);
    await bed.settle();
    return [states['default/db-1'], states['default/db']];
  };
  service();
  workload('db-1', '192.0.2.1', { checks: [{ ...CHECKED.checks[0], initialDelaySeconds: 5 }] });
  expect(await after(1000)).toEqual(['health.critical,probes.pending', 'traffic.down,tier.primary']);
  expect(await after(5000)).toEqual(['health.passing,probes.passing', 'traffic.serving,tier.primary']);
  workload('db-2', '192.0.2.2');
  network.down.add('192.0.2.1');
  expect(await after(40_000)).toEqual(['health.critical,probes.failing', 'traffic.degraded,tier.primary']);
  workload('db-1', '192.0.2.1', { maintenance: true });
  expect(await after(1000)).toEqual(['health.maintenance,probes.none', 'traffic.serving,tier.primary']);
});
