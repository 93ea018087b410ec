import { rootMachine } from '../../runtime/root/root-machine.ts';
import { syncMachine } from '../../runtime/actor/sync-machine.ts';
import { chartOf } from './chart-of.ts';
import { type Layout, layOut, layoutKey } from './lay-out.ts';
import { runElk } from './run-elk.ts';
import { type Sketch, sketchChart } from './sketch-chart.ts';

/** The runtime's own charts. The build puts them in the page, which then needs ELK only for others. */
export function preparedLayouts(): Promise<[key: string, layout: Layout][]> {
  const root = sketchChart(chartOf(rootMachine, 'root'));
  const standard = sketchChart(chartOf(syncMachine, 'any'));
  const prepare = async (sketch: Sketch, live: boolean): Promise<[string, Layout]> => [
    layoutKey(sketch, live),
    await layOut(sketch, live, runElk),
  ];
  return Promise.all([prepare(root, false), prepare(standard, true), prepare(standard, false)]);
}
