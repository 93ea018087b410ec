import { fileURLToPath } from 'node:url';
import { createIn } from '../../cluster/catalog/install.ts';
import { startInNamespace } from '../../cluster/harness/netns.ts';
import { type CatalogCluster, withCatalog } from '../cluster/catalog-cluster.ts';
import { range } from '../cluster/layout.ts';
import { median } from '../measure/statistics.ts';
import { paced } from '../measure/timing.ts';
import { progress } from '../report/progress.ts';
import { against, table } from '../report/table.ts';
import type { Settings } from '../settings.ts';

const PER_SECOND = 10;

/** CPU milliseconds for each Workload that a new HealthStatus turns Critical. The first round warms up. */
export function healthChange(size: number, { repeats, profile }: Settings): Promise<number> {
  const changes = Math.min(100, Math.floor(size / (repeats + 1)));
  const measure = async ({ plane, troupe, untilReady }: CatalogCluster) => {
    const rounds = [];
    const stride = Math.floor(size / changes);
    for (const round of range(repeats + 1)) {
      await troupe.idle();
      const before = troupe.cpuMs;
      const changing = paced('changing health', range(changes), PER_SECOND, (n) => {
        const name = `db-${n * stride + round}`;
        return createIn(plane, 'default')('HealthStatus', name, {
          targetRef: { kind: 'Workload', name },
          type: 'disk',
          status: 'Critical',
        });
      });
      await troupe.during(`round ${round}`, changing);
      await troupe.idle();
      rounds.push((troupe.cpuMs - before) / changes);
      await untilReady(size - changes * (round + 1));
    }
    return median(rounds.slice(1));
  };
  return withCatalog(size, {}, measure, profile?.());
}

/**
 * The catalog's CPU time. One CatalogService selects all Workloads, and each round makes 100 Critical. For the checks,
 * 1,000 Workloads are probed in a network namespace where one server accepts every connection, and CPU time is taken
 * over 30 s.
 */
export async function catalog(settings: Settings, report: (table: string) => void): Promise<void> {
  progress.task('catalog');
  const [few, many] = [Math.ceil(1000 * settings.scale), Math.ceil(10_000 * settings.scale)];
  const [small, large] = [await healthChange(few, settings), await healthChange(many, settings)];
  const rows = [
    [few, against(small, 4), ''],
    [many, against(large, 4), against(Math.max(large / small, small / large), 2)],
  ];
  report(table('A health change in one CatalogService', ['Workloads', 'CPU ms a change', 'Dearer ÷ cheaper'], rows));

  progress.step('probing');
  const inner = startInNamespace([
    '--import=tsx',
    fileURLToPath(new URL('./catalog-probes.ts', import.meta.url)),
    `${few}`,
  ]);
  if ((await inner.exited) !== 0) throw new Error(`The probes' benchmark failed:\n${inner.stderr}`);
  const { cores, perSecond } = JSON.parse(inner.stdout);
  report(
    table(
      'TCP checks every 10 s',
      ['Checks', 'Probes a second', 'Share of a core'],
      [[few, perSecond, against(cores, 0.1)]],
    ),
  );
}
