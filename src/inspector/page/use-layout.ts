import Elk, { type ELK, type ElkNode } from 'elkjs/lib/elk-api.js';
import { useLayoutEffect, useState } from 'preact/hooks';
import type { Chart } from '../chart/chart.ts';
import { type Layout, layOut } from '../chart/lay-out.ts';

/** The build puts the result of `preparedLayouts` here. */
declare const PREPARED_LAYOUTS: [string, Layout][];

const known = new Map(PREPARED_LAYOUTS);
let elk: ELK | undefined;

function runInWorker(graph: ElkNode): Promise<ElkNode> {
  elk ??= new (Elk as unknown as new (options: object) => ELK)({ workerUrl: 'assets/elk.js' });
  return elk.layout(graph);
}

/** Undefined while it is laid out, which for a chart that is known ends before the page is painted. */
export function useLayout(chart: Chart, live: boolean): Layout | Error | undefined {
  const [layout, setLayout] = useState<Layout | Error | undefined>(undefined);
  useLayoutEffect(() => {
    layOut(chart, live, runInWorker, known).then(setLayout, ({ message }: Error) => setLayout(new Error(message)));
  }, [chart, live]);
  return layout;
}
