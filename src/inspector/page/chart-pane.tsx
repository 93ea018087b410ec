import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Chart, ChartState } from '../chart/chart.ts';
import { ChartFigure, type Overlay } from '../chart/chart-figure.tsx';
import { PanZoom } from './pan-zoom.tsx';
import { Empty, pointing, toneOf } from './parts.tsx';
import { useLayout } from './use-layout.ts';

interface Props extends Omit<Overlay, 'wrap'> {
  readonly chart: Chart;
  /** Leaves room for `flow`'s badges. Default: true. */
  readonly rates?: boolean;
  /** Makes each state a link. */
  readonly link?: (id: string) => { readonly href: string; readonly label: string; readonly current: boolean };
  /** Shown beneath the chart, until a state is pointed at. */
  readonly caption: ComponentChildren;
}

export function ChartPane({ chart, rates = true, state, flow, link, caption }: Props): JSX.Element {
  const layout = useLayout(chart, rates);
  const [pointed, setPointed] = useState<ChartState | undefined>(undefined);
  if (!layout) return <Empty title="Laying out the chart…" />;
  if (layout instanceof Error) return <Empty title="The chart could not be laid out">{layout.message}</Empty>;

  const wrap: Overlay['wrap'] = (id, drawing) => {
    const handlers = pointing<ChartState>(
      setPointed,
      chart.states.find((each) => each.id === id),
    );
    if (link && id !== '') {
      const { href, label, current } = link(id);
      return (
        <a href={href} aria-label={label} aria-current={current || undefined} {...handlers}>
          {drawing}
        </a>
      );
    }
    return (
      <g tabindex={0} role="img" aria-label={`${id || chart.name}${state(id).lit ? ', active' : ''}`} {...handlers}>
        {drawing}
      </g>
    );
  };
  return (
    <>
      <PanZoom area={layout} label={`The statechart of ${chart.name}`}>
        <ChartFigure layout={layout} overlay={{ state: (id) => ({ ...state(id), tone: toneOf(id) }), flow, wrap }} />
      </PanZoom>
      <p class="caption">
        {pointed?.description ? (
          <>
            <code>{pointed.key}</code> {pointed.description}
          </>
        ) : (
          caption
        )}
      </p>
    </>
  );
}
