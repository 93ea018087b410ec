import type { ComponentChildren, JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Chart } from '../chart/chart.ts';
import { ChartFigure, type Overlay } from '../chart/chart-figure.tsx';
import { LEGIBLE_SCALE, PanZoom } from './pan-zoom.tsx';
import { Empty, pointing, toneOf } from './parts.tsx';
import { StateList } from './state-list.tsx';
import { useLayout } from './use-layout.ts';

interface Props extends Omit<Overlay, 'wrap'> {
  readonly chart: Chart;
  /** Leaves room for `flow`'s badges. Default: true. */
  readonly rates?: boolean;
  /** Makes each state a link. */
  readonly link?: (id: string) => { readonly href: string; readonly label: string; readonly current: boolean };
  readonly above?: ComponentChildren;
  /** Shown beneath the chart, until a state is pointed at. */
  readonly caption: ComponentChildren;
}

/** The whole chart, fitted to the pane's width. Where its labels could not be read so, it is a list of its states. */
export function ChartPane({ chart, rates = true, state: given, flow, link, above, caption }: Props): JSX.Element {
  const layout = useLayout(chart, rates);
  const [pointedId, setPointed] = useState<string | undefined>(undefined);
  const [wantsDiagram, setWantsDiagram] = useState(false);
  const [{ width, room }, setSize] = useState({ width: 0, room: 0 });
  const pane = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const measure = (): void =>
      setSize({ width: pane.current?.clientWidth ?? 0, room: pane.current?.closest('main')?.clientHeight ?? 0 });
    const observer = new ResizeObserver(measure);
    if (pane.current) observer.observe(pane.current);
    measure();
    return () => observer.disconnect();
  }, []);

  const state: Overlay['state'] = (id) => ({ ...given(id), tone: toneOf(id) });
  const attributes = (id: string): object => {
    const { href, label, current } = (id !== '' && link?.(id)) || {};
    const role = href
      ? { href, 'aria-label': label, 'aria-current': current || undefined }
      : { tabindex: 0, role: 'img', 'aria-label': `${id || chart.name}${given(id).lit ? ', active' : ''}` };
    return { ...role, ...pointing(setPointed, id) };
  };
  const wrap: Overlay['wrap'] = (id, drawing) =>
    link && id !== '' ? <a {...attributes(id)}>{drawing}</a> : <g {...attributes(id)}>{drawing}</g>;

  const content = (): JSX.Element => {
    if (!layout) return <Empty title="Laying out the chart…" />;
    if (layout instanceof Error) return <Empty title="The chart could not be laid out">{layout.message}</Empty>;
    const fits = width >= layout.width * LEGIBLE_SCALE;
    if (fits || wantsDiagram) {
      return (
        <PanZoom
          area={layout}
          width={width}
          room={room}
          label={`The statechart of ${chart.name}`}
          onFit={() => setWantsDiagram(false)}
        >
          <ChartFigure layout={layout} overlay={{ state, flow, wrap }} />
        </PanZoom>
      );
    }
    return (
      <>
        <div class="zoom">
          <button type="button" onClick={() => setWantsDiagram(true)}>
            Diagram
          </button>
        </div>
        <StateList chart={chart} state={state} attributes={attributes} />
      </>
    );
  };
  const pointed = chart.states.find(({ id }) => id === pointedId);
  return (
    <>
      {above}
      <div ref={pane}>{content()}</div>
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
