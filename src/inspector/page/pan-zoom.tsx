import { type Selection, select } from 'd3-selection';
import { type D3ZoomEvent, zoom, zoomIdentity, zoomTransform } from 'd3-zoom';
import type { RenderableProps, JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Area } from '../chart/lay-out.ts';
import { TYPE } from '../chart/typography.ts';

const STEP = { zoom: 1.25, pan: 60 } as const;
/** Labels are 8 px at this scale. */
export const LEGIBLE_SCALE: number = 8 / TYPE.small;
const LARGEST_FIT = 1.1;
/** For a chart that cannot fit the window's height anyway. */
const SCROLLED_FIT = 10 / TYPE.small;
/** The height of a pane that is too narrow for the whole chart, and the room that a focused state keeps from the edge. */
const [WINDOW_PX, MARGIN_PX] = [460, 12];

interface Props {
  readonly area: Area;
  /** The pane's. */
  readonly width: number;
  /** The height in which the page scrolls. */
  readonly room: number;
  readonly label: string;
  readonly onFit: () => void;
}

const gestures = zoom<SVGSVGElement, unknown>()
  .scaleExtent([0.2, 6])
  .clickDistance(4)
  .wheelDelta(({ deltaY }: WheelEvent) => -Math.max(-30, Math.min(30, deltaY)) / 100)
  // The plain wheel and a single finger scroll the page.
  .filter((event: MouseEvent | TouchEvent) => {
    if ('touches' in event) return event.touches.length > 1;
    return event.type === 'wheel' ? event.ctrlKey || event.metaKey : event.type === 'mousedown' && event.button === 0;
  })
  .on('zoom', function ({ transform }: D3ZoomEvent<SVGSVGElement, unknown>) {
    select(this).select('.canvas').attr('transform', transform.toString());
  });

/** Fits `area` to the pane's width. Drag or arrow keys pan; the buttons, + and -, or a pinch or Ctrl with the wheel zoom. */
export function PanZoom({ area, width, room, label, onFit, children }: RenderableProps<Props>): JSX.Element {
  const svg = useRef<SVGSVGElement>(null);
  const pane = (): Selection<SVGSVGElement, unknown, null, undefined> => select(svg.current as SVGSVGElement);
  const whole = width >= area.width * LEGIBLE_SCALE;
  const byHeight = (room - MARGIN_PX) / area.height;
  const scale = whole
    ? Math.min(LARGEST_FIT, width / area.width, byHeight >= LEGIBLE_SCALE ? byHeight : SCROLLED_FIT)
    : 1;
  const height = Math.ceil(whole ? area.height * scale : Math.min(area.height, WINDOW_PX));
  const fit = (): void => {
    const left = whole ? (width - area.width * scale) / 2 : 0;
    gestures.transform(pane(), zoomIdentity.translate(left, 0).scale(scale).translate(-area.x, -area.y));
  };
  useLayoutEffect(() => gestures(pane()), []);
  useLayoutEffect(fit, [width, scale, area.width, area.height]);

  const reveal = ({ target }: FocusEvent): void => {
    if (!svg.current || target === svg.current || !(target as Element).matches(':focus-visible')) return;
    const [state, frame] = [(target as Element).getBoundingClientRect(), svg.current.getBoundingClientRect()];
    const shift = (start: 'left' | 'top', end: 'right' | 'bottom'): number => {
      if (state[start] >= frame[start] && state[end] <= frame[end]) return 0;
      return Math.max(frame[start] + MARGIN_PX - state[start], Math.min(0, frame[end] - MARGIN_PX - state[end]));
    };
    const { k } = zoomTransform(svg.current);
    gestures.translateBy(pane(), shift('left', 'right') / k, shift('top', 'bottom') / k);
  };
  const pan = (right: number, down: number): void => {
    const step = STEP.pan / zoomTransform(svg.current as SVGSVGElement).k;
    gestures.translateBy(pane(), -right * step, -down * step);
  };
  const keys: Record<string, () => void> = {
    '+': () => gestures.scaleBy(pane(), STEP.zoom),
    '=': () => gestures.scaleBy(pane(), STEP.zoom),
    '-': () => gestures.scaleBy(pane(), 1 / STEP.zoom),
    '0': () => {
      fit();
      onFit();
      svg.current?.scrollIntoView({ block: 'nearest' });
    },
    ArrowLeft: () => pan(-1, 0),
    ArrowRight: () => pan(1, 0),
    ArrowUp: () => pan(0, -1),
    ArrowDown: () => pan(0, 1),
  };

  return (
    <div
      class="pan-zoom"
      onKeyDown={(event) => {
        if (!Object.hasOwn(keys, event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
        event.preventDefault();
        keys[event.key]?.();
      }}
    >
      <svg
        ref={svg}
        width={width}
        height={height}
        role="group"
        aria-label={`${label}. Arrow keys pan, plus and minus zoom, and 0 fits.`}
        tabindex={0}
        onFocusIn={reveal}
      >
        <g class="canvas">{children}</g>
      </svg>
      <div class="zoom">
        <button type="button" aria-label="Zoom out" onClick={keys['-']}>
          −
        </button>
        <button type="button" aria-label="Zoom in" onClick={keys['+']}>
          +
        </button>
        <button type="button" onClick={keys['0']}>
          Fit
        </button>
      </div>
    </div>
  );
}
