import { renderToString } from 'preact-render-to-string';
import type { Chart } from './chart.ts';
import { ChartFigure } from './chart-figure.tsx';
import { layOut } from './lay-out.ts';
import { runElk } from './run-elk.ts';

/** A standalone picture, drawn as the inspector draws it. */
export async function toSvg(chart: Chart): Promise<string> {
  const layout = await layOut(chart, false, runElk);
  const { x, width, height } = layout;
  const svg = renderToString(
    <svg
      xmlns="http://www.w3.org/2000/svg"
      width={width}
      height={height}
      viewBox={`${x} 0 ${width} ${height}`}
      role="img"
    >
      <title>The statechart of {chart.name}</title>
      <rect x={x} width={width} height={height} rx={8} fill="#ffffff" />
      <ChartFigure layout={layout} />
    </svg>,
  );
  return `${svg.replaceAll('<g ', '\n<g ')}\n`;
}
