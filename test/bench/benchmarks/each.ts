import { fileURLToPath } from 'node:url';
import { Layout, range, SHAPES, scaled } from '../cluster/layout.ts';
import { median } from '../measure/statistics.ts';
import { record } from '../replay/recording.ts';
import { Replay } from '../replay/replay.ts';
import { progress } from '../report/progress.ts';
import { against, table } from '../report/table.ts';
import type { Settings } from '../settings.ts';
import { churn } from './limits.ts';

const OWN = {
  controllers: ['own-slices'],
  flags: [`--actor=${fileURLToPath(new URL('../types/own-slices.ts', import.meta.url))}`],
};

/** The two run side by side, so that the machine's changing speed affects both alike. The first round warms up. */
async function measure(replays: Replay[], { changes, repeats, profile }: Settings) {
  const started = await Promise.all(replays.map((replay, at) => replay.start(profile, at > 0 ? OWN : undefined)));
  const rounds: number[][] = [];
  for (const round of range(repeats + 1)) {
    const costs = started.map(async ({ troupe }, at) => {
      const before = troupe.cpuMs;
      const made = await troupe.during(`round ${round}`, churn(replays[at]!, troupe, changes));
      return (troupe.cpuMs - before) / made;
    });
    rounds.push(await Promise.all(costs));
  }
  for (const replay of replays) replay.verify();
  const of = (figure: (round: number[]) => number) => median(rounds.slice(1).map(figure));
  return [
    of(([builtIn]) => builtIn!),
    of(([, own]) => own!),
    against(
      of(([builtIn, own]) => own! / builtIn!),
      1.25,
    ),
  ];
}

/** A user's type that publishes Pods through `each`, beside the built-in `endpointslice`. */
export async function each(settings: Settings, report: (table: string) => void): Promise<void> {
  progress.task('each');
  const [recording, rows] = [await record(), [] as (string | number)[][]];
  for (const shape of [SHAPES.spread, SHAPES.deep]) {
    const layout = new Layout(scaled(shape, settings.scale));
    const figures = await Replay.run(recording, layout, (builtIn) =>
      Replay.run(recording, layout, (own) => measure([builtIn, own], settings)),
    );
    rows.push([layout.toString(), ...figures]);
  }
  report(table('CPU ms a change, with each()', ['Cluster', 'Built-in', "A user's type", 'Ratio'], rows));
}
