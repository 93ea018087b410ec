import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Layout, SHAPES, scaled } from '../cluster/layout.ts';
import { SeededCluster } from '../cluster/seeded-cluster.ts';
import { type ContenderName, Heat, RACERS } from '../measure/heat.ts';
import { median, medians, percentile } from '../measure/statistics.ts';
import { takeTurns } from '../measure/take-turns.ts';
import { now, paced } from '../measure/timing.ts';
import { plot } from '../report/plot.ts';
import { progress } from '../report/progress.ts';
import { against, type Cell, table } from '../report/table.ts';
import { type Settings, TYPES } from '../settings.ts';

const CHANGES_PER_SECOND = 40;
const COLUMNS = {
  cpuMs: 'CPU ms a change',
  p99Ms: 'p99 ms',
  peakMiB: 'Peak MiB',
  coldS: 'Cold s',
  restartS: 'Restart s',
};
type Figures = Record<keyof typeof COLUMNS, number>;
const KEYS = Object.keys(COLUMNS) as (keyof Figures)[];

/** The most that troupe ÷ the tuned stock controller should be, with `endpointslice` alone. */
const TARGETS: Record<keyof typeof SHAPES, Figures> = {
  wide: { cpuMs: 0.15, p99Ms: 0.2, peakMiB: 0.3, coldS: 0.3, restartS: 0.3 },
  deep: { cpuMs: 0.2, p99Ms: 0.3, peakMiB: 0.5, coldS: 1, restartS: 1 },
  spread: { cpuMs: 1, p99Ms: 1.1, peakMiB: 0.3, coldS: 1, restartS: 0.8 },
  small: { cpuMs: 1, p99Ms: 1.1, peakMiB: 0.8, coldS: 1.25, restartS: 1.25 },
};

interface Result {
  title: string;
  runs: Map<ContenderName, Figures[]>;
  targets?: Figures;
}

async function measure(heat: Heat, changes: number) {
  const { cluster, published } = heat;
  const { layout } = cluster;
  const { contender, seconds: coldS } = await heat.coldStart();
  await contender.idle();

  const cpuBefore = contender.cpuMs;
  const flips = paced('readiness changes', layout.sample(changes), CHANGES_PER_SECOND, async (pod) => {
    const sentAt = now();
    const [seenAt] = await Promise.all([published.whenPod(layout.pod(pod).name, false), cluster.setReady(pod, false)]);
    return seenAt - sentAt;
  });
  const latencies = await contender.during('readiness changes', flips);
  await heat.verify(contender);
  const cpuMs = (contender.cpuMs - cpuBefore) / latencies.length;
  const { peakMiB } = contender;
  await contender.stop();

  const last = layout.pods - 1;
  await cluster.setReady(last, false);
  const successor = await heat.start();
  const seenAt = await successor.during('restart', published.whenPod(layout.pod(last).name, false));
  await heat.verify(successor);
  return {
    cpuMs,
    p50Ms: median(latencies),
    p99Ms: percentile(latencies, 99),
    peakMiB: Math.max(peakMiB, successor.peakMiB),
    coldS,
    restartS: (seenAt - successor.startedAt) / 1000,
  };
}

function tableOf({ title, runs, targets }: Result): string {
  const middle = new Map([...runs].map(([who, figures]) => [who, medians(figures)]));
  const rows: Cell[][] = [...middle].map(([who, figures]) => [RACERS[who], ...KEYS.map((key) => figures[key])]);
  const [troupe, tuned] = [middle.get('troupe'), middle.get('tuned')];
  if (troupe && tuned) {
    const ratio = (key: keyof Figures) => troupe[key] / tuned[key];
    rows.push(['troupe ÷ tuned', ...KEYS.map((key) => (targets ? against(ratio(key), targets[key]) : ratio(key)))]);
  }
  const baseline = middle.get('baseline');
  if (troupe && baseline) rows.push(['troupe ÷ baseline', ...KEYS.map((key) => troupe[key] / baseline[key])]);
  return table(title, ['Who', ...Object.values(COLUMNS)], rows);
}

function plotOf(results: Result[]): string {
  const rows = results.map(({ title, runs }) => ({
    title,
    panels: KEYS.map((key) =>
      [...runs].map(([who, figures]) => {
        const values = figures.map((run) => run[key]);
        return { series: RACERS[who], value: median(values), low: Math.min(...values), high: Math.max(...values) };
      }),
    ),
  }));
  return plot(
    Object.values(COLUMNS),
    [...results[0].runs.keys()].map((who) => RACERS[who]),
    rows,
  );
}

/** Cold start, steady change and restart, for each shape, set of types and contender. */
export async function race(settings: Settings, report: (table: string) => void): Promise<void> {
  const { shapes, types, repeats, scale, changes, profile, out, baseline } = settings;
  const contenders: ContenderName[] = baseline ? [...settings.contenders, 'baseline'] : settings.contenders;
  const results: Result[] = [];
  for (const shape of shapes) {
    const layout = new Layout(scaled(SHAPES[shape], scale));
    progress.task(shape);
    await SeededCluster.with(layout, async (cluster) => {
      for (const type of types) {
        const runs = await takeTurns(`${shape}, ${type}`, contenders, repeats, (who) =>
          Heat.run(cluster, { who, controllers: TYPES[type], profile, baseline }, (heat) => measure(heat, changes)),
        );
        const title = `${shape} (${layout.toString()}): ${TYPES[type].join(', ')}`;
        const result = { title, runs, targets: type === 'endpointslice' ? TARGETS[shape] : undefined };
        results.push(result);
        report(tableOf(result));
        writeFileSync(join(out, 'race.svg'), plotOf(results));
        const raw = results.map(({ title, runs }) => ({ title, runs: Object.fromEntries(runs) }));
        writeFileSync(join(out, 'race.json'), JSON.stringify(raw, null, 2));
      }
    });
  }
}
