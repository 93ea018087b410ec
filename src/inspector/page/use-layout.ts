import Elk, { type ELK, type ElkNode } from 'elkjs/lib/elk-api.js';
import { useEffect, useMemo, useState } from 'preact/hooks';
import type { Chart } from '../chart/chart.ts';
import { type Layout, layOut, layoutKey } from '../chart/lay-out.ts';
import { sketchChart } from '../chart/sketch-chart.ts';

/** The build puts the result of `preparedLayouts` here. */
declare const PREPARED_LAYOUTS: [string, Layout][];

const layouts = new Map<string, Layout | Error>(PREPARED_LAYOUTS);
let elk: ELK | undefined;

function runInWorker(graph: ElkNode): Promise<ElkNode> {
  elk ??= new (Elk as unknown as new (options: object) => ELK)({ workerUrl: 'assets/elk.js' });
  return elk.layout(graph);
}

/** Undefined while a chart that has not been seen before is laid out. */
export function useLayout(chart: Chart, live: boolean): Layout | Error | undefined {
  const sketch = useMemo(() => sketchChart(chart), [chart]);
  const key = useMemo(() => layoutKey(sketch, live), [sketch, live]);
  const [, setDone] = useState('');
  useEffect(() => {
    if (layouts.has(key)) return;
    void layOut(sketch, live, runInWorker)
      .catch((thrown: unknown) => new Error((thrown as Error).message))
      .then((layout) => {
        layouts.set(key, layout);
        setDone(key);
      });
  }, [key]);
  return layouts.get(key);
}
