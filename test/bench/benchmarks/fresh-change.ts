import { Layout, SHAPES, scaled } from '../cluster/layout.ts';
import { SeededCluster } from '../cluster/seeded-cluster.ts';
import { CONTENDERS, Heat } from '../measure/heat.ts';
import { medians } from '../measure/statistics.ts';
import { takeTurns } from '../measure/take-turns.ts';
import { progress } from '../report/progress.ts';
import { against, table } from '../report/table.ts';
import { type Settings, TYPES } from '../settings.ts';

const TARGET_MS = 250;

async function measure(heat: Heat) {
  const { cluster, published } = heat;
  const { layout } = cluster;
  const contender = await heat.start();
  // No controller writes before its caches are complete, and the stock one gives no earlier sign.
  const signs = [published.when(() => published.pods.size > 0)];
  if (heat.options.who === 'troupe') signs.push(contender.cachesComplete());
  const completeAt = await contender.during('filling the caches', Promise.race(signs));

  const last = layout.pods - 1;
  const change = Promise.all([published.whenPod(layout.pod(last).name, false), cluster.setReady(last, false)]);
  const [seenAt] = await contender.during('fresh change', change);
  const waiting = layout.shape.services - published.pods.size / layout.shape.podsPerService;
  await heat.verify(contender);
  return { ms: seenAt - completeAt, waiting };
}

/**
 * Whether a change made during a cold start waits behind the start-up work. On the wide shape, a Pod of the last
 * Service turns unready at the first slice write or, if that is earlier, troupe's first 200 from /readyz. The time runs
 * from then to the watch event, and so includes the Pod's patch.
 */
export async function freshChange(settings: Settings, report: (table: string) => void): Promise<void> {
  const { contenders, repeats, scale, profile } = settings;
  const layout = new Layout(scaled(SHAPES.wide, scale));
  progress.task('fresh change');
  const runs = await SeededCluster.with(layout, (cluster) =>
    takeTurns('fresh change', contenders, repeats, (who) =>
      Heat.run(cluster, { who, controllers: TYPES.endpointslice, profile }, measure),
    ),
  );
  const rows = [...runs].map(([who, figures]) => {
    const { ms, waiting } = medians(figures);
    return [CONTENDERS[who], who === 'troupe' ? against(ms, TARGET_MS) : ms, waiting];
  });
  const columns = ['Who', 'ms from complete caches to the change', 'Services still without a slice'];
  report(table(`A fresh change during a cold start (${layout.toString()})`, columns, rows));
}
