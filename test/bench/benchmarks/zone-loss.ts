import { Layout, range, scaled, ZONES } from '../cluster/layout.ts';
import { medians } from '../measure/statistics.ts';
import { takeTurns } from '../measure/take-turns.ts';
import { paced } from '../measure/timing.ts';
import { record } from '../replay/recording.ts';
import { Replay } from '../replay/replay.ts';
import { progress } from '../report/progress.ts';
import { table } from '../report/table.ts';
import type { Settings } from '../settings.ts';
import { LIMITS } from './limits.ts';

/** Slow enough that a controller meets the Nodes one by one, and so cannot hide a cost per Node by batching. */
const NODES_PER_SECOND = 100;

/** Which Services have Pods in the zone. Every tenth of those asks for hints. */
const EXPOSURE = {
  none: () => false,
  'a tenth': (service: number) => Math.floor(service / 10) % 10 === 0,
  all: () => true,
};

async function measure(replay: Replay, { profile }: Settings) {
  const { layout, registry } = replay;
  const lost = range(layout.shape.nodes).filter((node) => layout.node(node).zone === ZONES.at(-1));
  const podsOn = new Map(lost.map((node) => [node, [] as number[]]));
  for (const pod of range(layout.pods)) podsOn.get(layout.nodeOf(pod))?.push(pod);
  const { troupe } = await replay.start(profile);
  replay.verify();
  await troupe.longestBlockMs();

  const [cpuBefore, writesBefore] = [troupe.cpuMs, registry.writes];
  const loss = paced('losing the zone', lost, NODES_PER_SECOND, (node) => {
    replay.setNode(node, false);
    for (const pod of podsOn.get(node)!) replay.setPod(pod, false);
  });
  await troupe.during(
    'losing the zone',
    loss.then(() => troupe.idle()),
  );
  const cpuS = (troupe.cpuMs - cpuBefore) / 1000;
  const blockMs = await troupe.longestBlockMs();
  replay.verify();
  const endpoints = [...podsOn.values()].flat().length;
  return { nodes: lost.length, endpoints, writes: registry.writes - writesBefore, cpuS, blockMs };
}

/** The same Nodes fail beside the same number of Services, while the number of endpoints on them varies. */
export async function zoneLoss(settings: Settings, report: (table: string) => void): Promise<void> {
  progress.task('zone loss');
  const recording = await record();
  const shape = scaled({ ...LIMITS, nodes: 4800 }, settings.scale);
  const names = Object.keys(EXPOSURE) as (keyof typeof EXPOSURE)[];
  const runs = await takeTurns('zone loss', names, settings.repeats, (name) => {
    const inLastZone = EXPOSURE[name];
    const layout = new Layout({ ...shape, inLastZone, hinted: (n) => inLastZone(n) && n % 10 === 0 });
    return Replay.run(recording, layout, (replay) => measure(replay, settings));
  });
  const rows = [...runs].map(([name, figures]) => {
    const { nodes, endpoints, writes, cpuS, blockMs } = medians(figures);
    return [name, nodes, endpoints, writes, cpuS, (cpuS * 1000) / endpoints, blockMs];
  });
  const columns = [
    'Services in the zone',
    'Nodes lost',
    'Endpoints lost',
    'Writes',
    'CPU s',
    'CPU ms an endpoint',
    'Longest block ms',
  ];
  report(table(`Losing a zone (${new Layout(shape).toString()})`, columns, rows));
}
