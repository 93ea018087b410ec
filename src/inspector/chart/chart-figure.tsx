import type { ComponentChildren, JSX } from 'preact';
import type { Layout, Point } from './lay-out.ts';
import { FONT, TYPE, textWidth } from './typography.ts';

type PlacedBox = Layout['boxes'][number];
type PlacedArrow = Layout['arrows'][number];

/** What a live page adds to the drawing. */
export interface Overlay {
  /** Whether some actor is in the state, the text of its badge, and a class for its colour. */
  state(id: string): { readonly lit: boolean; readonly badge?: string; readonly tone?: string };
  /** Whether any of these transitions is in use, and their rate. */
  flow(transitions: readonly string[]): { readonly lit: boolean; readonly badge?: string };
  /** Makes a state's drawing a link, or gives it a tooltip. */
  wrap(id: string, drawing: JSX.Element): ComponentChildren;
}

/** These are attributes, so that a file needs no style sheet and the page's style sheet overrides them. */
const INK = { text: '#1c2330', quiet: '#566074', line: '#8791a3', box: '#ffffff', group: '#f5f7fa' } as const;
const CORNER = 7;

/** A laid-out chart as an SVG group. */
export function ChartFigure({ layout, overlay }: { layout: Layout; overlay?: Overlay }): JSX.Element {
  return (
    <g font-family={FONT} font-size={TYPE.small}>
      {layout.boxes.map((box) => {
        if (box.shape === 'start') return <circle class="start" cx={box.x + 5} cy={box.y + 5} r={5} fill={INK.text} />;
        if (box.shape === 'junction') return <Junction box={box} />;
        const drawing = <State box={box} overlay={overlay} />;
        return overlay ? overlay.wrap(box.id, drawing) : drawing;
      })}
      {layout.arrows.map((arrow) => (
        <Line arrow={arrow} lit={overlay?.flow(arrow.transitions).lit} />
      ))}
      {layout.arrows.map((arrow) => (
        <Label arrow={arrow} layout={layout} rate={overlay?.flow(arrow.transitions).badge} />
      ))}
    </g>
  );
}

function Junction({ box: { x, y, width, height, title } }: { box: PlacedBox }): JSX.Element {
  return (
    <g class="junction">
      <rect x={x} y={y} width={width} height={height} rx={20} fill={INK.group} stroke={INK.line} />
      <text x={x + width / 2} y={y + height / 2 + 4} text-anchor="middle" fill={INK.text}>
        {title}
      </text>
    </g>
  );
}

function State({ box, overlay }: { box: PlacedBox; overlay?: Overlay }): JSX.Element {
  const { id, x, y, width, height, shape, isRegion, title, lines } = box;
  const { lit, badge, tone } = overlay?.state(id) ?? {};
  const isGroup = shape === 'compound' || shape === 'parallel';
  const classes = ['state', isGroup && 'group', lit && 'lit', tone];
  return (
    <g class={classes.filter(Boolean).join(' ')} data-state={id || undefined} transform={`translate(${x} ${y})`}>
      <rect
        class="outline"
        width={width}
        height={height}
        rx={8}
        fill={isGroup ? INK.group : INK.box}
        stroke={INK.line}
        stroke-dasharray={isRegion ? '5 3' : undefined}
      />
      {shape === 'final' && (
        <rect class="ring" x={3} y={3} width={width - 6} height={height - 6} rx={5} fill="none" stroke={INK.line} />
      )}
      <text class="title" x={TYPE.inset} y={21} font-size={TYPE.title} font-weight={600} fill={INK.text}>
        {title}
      </text>
      {badge && !isRegion && <Badge text={badge} right={width + 6} top={-9} />}
      {lines.map(({ text, transitions }, at) => {
        const baseline = TYPE.titleHeight + 7 + at * TYPE.lineHeight;
        const rate = transitions && overlay?.flow(transitions).badge;
        return (
          <text class="note" x={TYPE.inset} y={baseline} fill={INK.quiet}>
            {text}
            {rate && <tspan class="rate"> {rate}</tspan>}
          </text>
        );
      })}
    </g>
  );
}

function Badge({ text, right, top }: { text: string; right: number; top: number }): JSX.Element {
  const width = textWidth(text, TYPE.small) + 10;
  return (
    <g class="badge">
      <rect x={right - width} y={top} width={width} height={16} rx={8} />
      <text x={right - width / 2} y={top + 12} text-anchor="middle">
        {text}
      </text>
    </g>
  );
}

function Line({ arrow: { points }, lit }: { arrow: PlacedArrow; lit?: boolean }): JSX.Element | null {
  const [before, tip] = points.slice(-2);
  if (!before || !tip) return null;
  const angle = Math.round((Math.atan2(tip.y - before.y, tip.x - before.x) * 180) / Math.PI);
  return (
    <g class={lit ? 'arrow lit' : 'arrow'}>
      <path class="shaft" d={roundedPath(points)} fill="none" stroke={INK.line} stroke-width={1.2} />
      <path
        class="head"
        d="M0 0L-7 3.8V-3.8Z"
        transform={`translate(${tip.x} ${tip.y}) rotate(${angle})`}
        fill={INK.line}
      />
    </g>
  );
}

function Label({ arrow, layout, rate }: { arrow: PlacedArrow; layout: Layout; rate?: string }): JSX.Element | null {
  if (!arrow.labelArea) return null;
  const { x, y, width, height } = arrow.labelArea;
  const lines = rate ? [...arrow.label, rate] : arrow.label;
  const top = y + (height - lines.length * TYPE.lineHeight) / 2;
  const nested = layout.boxes.some(
    (box) => x >= box.x && x < box.x + box.width && y >= box.y && y < box.y + box.height,
  );
  return (
    <g class={nested ? 'label nested' : 'label'} text-anchor="middle">
      <rect x={x} y={top} width={width} height={lines.length * TYPE.lineHeight} fill={nested ? INK.group : INK.box} />
      {lines.map((line, at) => {
        const role = at === arrow.label.length ? 'rate' : line.startsWith('[') ? 'guard' : undefined;
        return (
          <text class={role} x={x + width / 2} y={top + 11 + at * TYPE.lineHeight} fill={role ? INK.quiet : INK.text}>
            {line}
          </text>
        );
      })}
    </g>
  );
}

function roundedPath(points: readonly Point[]): string {
  const towards = (from: Point, to: Point): string => {
    const length = Math.hypot(to.x - from.x, to.y - from.y) || 1;
    const part = Math.min(CORNER, length / 2) / length;
    return `${Math.round(from.x + (to.x - from.x) * part)} ${Math.round(from.y + (to.y - from.y) * part)}`;
  };
  const parts = points.map((point, at) => {
    const [before, after] = [points[at - 1], points[at + 1]];
    if (!before || !after) return `${before ? 'L' : 'M'}${point.x} ${point.y}`;
    return `L${towards(point, before)}Q${point.x} ${point.y} ${towards(point, after)}`;
  });
  return parts.join('');
}
