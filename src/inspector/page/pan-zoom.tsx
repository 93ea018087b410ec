import type { ComponentChildren, JSX } from 'preact';
import { useRef, useState } from 'preact/hooks';
import type { Area, Point } from '../chart/lay-out.ts';

const FITTED = { x: 0, y: 0, scale: 1 };
const STEP = { zoom: 1.25, pan: 60 } as const;
/** A press that moves less far than this, in pixels, is a click. */
const SLACK = 4;
/** A small chart gets a margin, so that it is not blown up to fill the pane. */
const SMALLEST = { width: 900, height: 420 } as const;

/** Fits `area` to the pane. Drag or arrow keys pan; the buttons, + and -, or a pinch or Ctrl with the wheel zoom. */
export function PanZoom({
  area,
  label,
  children,
}: {
  area: Area;
  label: string;
  children: ComponentChildren;
}): JSX.Element {
  const [view, setView] = useState(FITTED);
  const svg = useRef<SVGSVGElement>(null);
  const drag = useRef<{ from: Point; view: Point } | undefined>(undefined);
  const centre = { x: area.x + area.width / 2, y: area.y + area.height / 2 };
  const [width, height] = [Math.max(area.width, SMALLEST.width), Math.max(area.height, SMALLEST.height)];

  const pointOf = ({ clientX, clientY }: MouseEvent): Point =>
    new DOMPoint(clientX, clientY).matrixTransform(svg.current?.getScreenCTM()?.inverse());
  const zoom = (factor: number, about: Point = centre): void =>
    setView(({ x, y, scale }) => {
      const by = Math.min(8, Math.max(0.5, scale * factor)) / scale;
      return { x: about.x - (about.x - x) * by, y: about.y - (about.y - y) * by, scale: scale * by };
    });
  const pan = (right: number, down: number): void =>
    setView(({ x, y, scale }) => ({ x: x - right * STEP.pan, y: y - down * STEP.pan, scale }));
  const keys: Record<string, () => void> = {
    '+': () => zoom(STEP.zoom),
    '=': () => zoom(STEP.zoom),
    '-': () => zoom(1 / STEP.zoom),
    '0': () => setView(FITTED),
    ArrowLeft: () => pan(-1, 0),
    ArrowRight: () => pan(1, 0),
    ArrowUp: () => pan(0, -1),
    ArrowDown: () => pan(0, 1),
  };

  return (
    <div class="pan-zoom">
      <svg
        ref={svg}
        viewBox={`${centre.x - width / 2} ${centre.y - height / 2} ${width} ${height}`}
        role="group"
        aria-label={`${label}. Arrow keys pan, plus and minus zoom, and 0 fits.`}
        tabindex={0}
        onKeyDown={(event) => {
          if (!Object.hasOwn(keys, event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
          event.preventDefault();
          keys[event.key]?.();
        }}
        onWheel={(event) => {
          if (!event.ctrlKey && !event.metaKey) return;
          event.preventDefault();
          zoom(Math.exp(-Math.max(-30, Math.min(30, event.deltaY)) / 150), pointOf(event));
        }}
        onDragStart={(event) => event.preventDefault()}
        onPointerDown={(event) => {
          drag.current = { from: pointOf(event), view };
        }}
        onPointerMove={(event) => {
          const [start, to] = [drag.current, pointOf(event)];
          if (!start || event.buttons !== 1) return;
          const [dx, dy] = [to.x - start.from.x, to.y - start.from.y];
          if (Math.hypot(dx, dy) < SLACK) return;
          // From here on the release goes to the pane, and follows no link.
          event.currentTarget.setPointerCapture(event.pointerId);
          setView(({ scale }) => ({ x: start.view.x + dx, y: start.view.y + dy, scale }));
        }}
        onPointerUp={() => {
          drag.current = undefined;
        }}
      >
        <g class="canvas" transform={`translate(${view.x} ${view.y}) scale(${view.scale})`}>
          {children}
        </g>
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
