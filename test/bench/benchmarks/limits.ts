import { Layout, type Shape, scaled } from '../cluster/layout.ts';
import type { Contender } from '../measure/contender.ts';
import { medians } from '../measure/statistics.ts';
import { takeTurns } from '../measure/take-turns.ts';
import { paced } from '../measure/timing.ts';
import { record } from '../replay/recording.ts';
import { Replay } from '../replay/replay.ts';
import { progress } from '../report/progress.ts';
import { against, table } from '../report/table.ts';
import type { Settings } from '../settings.ts';

const CHANGES_PER_SECOND = 100;

/** The largest cluster that Kubernetes supports. */
export const LIMITS: Shape = {
  nodes: 5000,
  namespaces: 100,
  services: 10_000,
  podsPerService: 15,
  hinted: (n) => n % 10 === 0,
};
export const oneService = (podsPerService: number): Shape => ({
  ...LIMITS,
  namespaces: 1,
  services: 1,
  podsPerService,
});
const CLUSTERS = { limits: LIMITS, tenth: scaled(LIMITS, 0.1), large: oneService(50_000), small: oneService(500) };

/** Each Pod turns unready and, once that is published, ready again. Gives the number of changes. */
export async function churn(replay: Replay, troupe: Contender, changes: number): Promise<number> {
  const { layout, published } = replay;
  const pods = layout.sample(Math.ceil(changes / 2));
  let made = 0;
  while (made < changes) {
    made += 2 * pods.length;
    await paced('readiness changes', pods, CHANGES_PER_SECOND / 2, async (pod) => {
      for (const ready of [false, true]) {
        replay.setPod(pod, ready);
        await published.whenPod(layout.pod(pod).name, ready);
      }
    });
  }
  await troupe.idle();
  return made;
}

async function measure(replay: Replay, { changes, profile }: Settings) {
  const { registry } = replay;
  const { troupe, cachesCpuMs } = await replay.start(profile);
  const startBlockMs = await troupe.longestBlockMs();
  replay.verify();

  // A small cluster's start leaves the code cold, which would flatter the large one.
  await troupe.during('warming up', churn(replay, troupe, changes));
  const [cpuBefore, writesBefore] = [troupe.cpuMs, registry.writes];
  const made = await troupe.during('readiness changes', churn(replay, troupe, changes));
  const [cpuAfter, writesAfter] = [troupe.cpuMs, registry.writes];
  const changeBlockMs = await troupe.longestBlockMs();

  // Only the new list can tell troupe of this change.
  const relisted = replay.relist();
  replay.setPod(0, false);
  const seen = replay.published.whenPod(replay.layout.pod(0).name, false);
  await troupe.during(
    'relist',
    Promise.all([relisted, seen]).then(() => troupe.idle()),
  );
  const relistCpuS = (troupe.cpuMs - cpuAfter) / 1000;
  const relistBlockMs = await troupe.longestBlockMs();
  const { peakMiB } = troupe;
  await troupe.stop();
  replay.verify();

  const writesAtStop = registry.writes;
  const restart = await replay.start(profile);
  replay.verify();
  return {
    cachesCpuS: cachesCpuMs / 1000,
    restartCpuS: restart.cachesCpuMs / 1000,
    restartWrites: registry.writes - writesAtStop,
    relistCpuS,
    peakMiB: Math.max(peakMiB, restart.troupe.peakMiB),
    startBlockMs: Math.max(startBlockMs, await restart.troupe.longestBlockMs()),
    changeBlockMs,
    relistBlockMs,
    cpuMs: (cpuAfter - cpuBefore) / made,
    writes: (writesAfter - writesBefore) / made,
  };
}

/**
 * troupe alone, on the largest supported cluster and on the largest Service, each beside a small one. Every tenth
 * Service, and each lone one, has hints. A run is a cold start, 1,000 readiness changes to warm up, 1,000 measured ones
 * at 100 a second, a relist after a 410 on every watch, and a restart. A block is the longest gap between two ticks of
 * a 10 ms timer, so an idle loop reads 10. A lone Service is paced, so the small one needs only half a write for each
 * change.
 */
export async function limits(settings: Settings, report: (table: string) => void): Promise<void> {
  progress.task('limits');
  const recording = await record();
  const names = Object.keys(CLUSTERS) as (keyof typeof CLUSTERS)[];
  const layoutOf = (name: keyof typeof CLUSTERS) => new Layout(scaled(CLUSTERS[name], settings.scale));
  const runs = await takeTurns('limits', names, settings.repeats, (name) =>
    Replay.run(recording, layoutOf(name), (replay) => measure(replay, settings)),
  );
  const of = (name: keyof typeof CLUSTERS) => medians(runs.get(name)!);
  const full = of('limits');
  report(
    table(
      `The Kubernetes limits (${layoutOf('limits').toString()})`,
      ['Figure', 'troupe'],
      [
        ['CPU s to complete caches, without slices', against(full.cachesCpuS, 15)],
        ['CPU s to complete caches, at a restart', against(full.restartCpuS, 15)],
        ['Writes at a restart', against(full.restartWrites, 0)],
        ['CPU s for a full relist', full.relistCpuS],
        ['Peak MiB', against(full.peakMiB, 350)],
        ['Longest event-loop block in ms, starting', against(full.startBlockMs, 200)],
        ['Longest event-loop block in ms, during changes', against(full.changeBlockMs, 200)],
        ['Longest event-loop block in ms, relisting', against(full.relistBlockMs, 200)],
      ],
    ),
  );
  const growth = {
    limits: against(full.cpuMs / of('tenth').cpuMs, 1.5),
    large: against(of('large').cpuMs / of('small').cpuMs, 2),
    tenth: '',
    small: '',
  };
  const rows = names.map((name) => {
    const { cpuMs, writes, startBlockMs, changeBlockMs, relistBlockMs } = of(name);
    return [
      layoutOf(name).toString(),
      cpuMs,
      growth[name],
      writes,
      Math.max(startBlockMs, changeBlockMs, relistBlockMs),
    ];
  });
  const columns = ['Cluster', 'CPU ms a change', '÷ the next row', 'Writes a change', 'Longest block ms'];
  report(table('The cost of a change, by size', columns, rows));
}
