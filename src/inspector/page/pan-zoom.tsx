import { type Selection, select } from 'd3-selection';
import { type D3ZoomEvent, zoom, zoomIdentity, zoomTransform } from 'd3-zoom';
import type { RenderableProps, JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Area } from '../chart/lay-out.ts';

const STEP = { zoom: 1.25, pan: 60 } as const;
/** A small chart gets a margin, so that it is not blown up to fill the pane. */
const SMALLEST = { width: 900, height: 420 } as const;

const gestures = zoom<SVGSVGElement, unknown>()
  .scaleExtent([0.5, 8])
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

/** Fits `area` to the pane. Drag or arrow keys pan; the buttons, + and -, or a pinch or Ctrl with the wheel zoom. */
export function PanZoom({ area, label, children }: RenderableProps<{ area: Area; label: string }>): JSX.Element {
  const svg = useRef<SVGSVGElement>(null);
  const pane = (): Selection<SVGSVGElement, unknown, null, undefined> => select(svg.current as SVGSVGElement);
  useLayoutEffect(() => gestures(pane()), []);
  const [width, height] = [Math.max(area.width, SMALLEST.width), Math.max(area.height, SMALLEST.height)];

  const pan = (right: number, down: number): void => {
    const step = STEP.pan / zoomTransform(svg.current as SVGSVGElement).k;
    gestures.translateBy(pane(), -right * step, -down * step);
  };
  const keys: Record<string, () => void> = {
    '+': () => gestures.scaleBy(pane(), STEP.zoom),
    '=': () => gestures.scaleBy(pane(), STEP.zoom),
    '-': () => gestures.scaleBy(pane(), 1 / STEP.zoom),
    '0': () => gestures.transform(pane(), zoomIdentity),
    ArrowLeft: () => pan(-1, 0),
    ArrowRight: () => pan(1, 0),
    ArrowUp: () => pan(0, -1),
    ArrowDown: () => pan(0, 1),
  };

  return (
    <div class="pan-zoom">
      <svg
        ref={svg}
        viewBox={`${area.x + (area.width - width) / 2} ${area.y + (area.height - height) / 2} ${width} ${height}`}
        role="group"
        aria-label={`${label}. Arrow keys pan, plus and minus zoom, and 0 fits.`}
        tabindex={0}
        onKeyDown={(event) => {
          if (!Object.hasOwn(keys, event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
          event.preventDefault();
          keys[event.key]?.();
        }}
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
