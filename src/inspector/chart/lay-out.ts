import type { ElkNode } from 'elkjs/lib/elk-api.js';
import { type Chart, SYNC } from './chart.ts';
import { type Connector, graphOf } from './graph-of.ts';
import { type Arrow, type Box, type Sketch, sketchChart } from './sketch-chart.ts';
import { TYPE, textWidth } from './typography.ts';

export interface Point {
  readonly x: number;
  readonly y: number;
}

export interface Area extends Point {
  readonly width: number;
  readonly height: number;
}

export interface Layout extends Area {
  readonly boxes: readonly (Box & Area)[];
  readonly arrows: readonly (Arrow & { readonly points: readonly Point[]; readonly labelArea?: Area })[];
}

type Elk = (graph: ElkNode) => Promise<ElkNode>;

const GAP = 8;
const MARGIN = 16;

/**
 * Gives everything in a chart its place. `live` leaves room for rates. The inside of `sync` is laid out apart, beneath
 * the rest, so that all types share it. `known` has the parts laid out before, by all that they depend on, and gains the new ones.
 */
export async function layOut(
  chart: Chart,
  live: boolean,
  elk: Elk,
  known = new Map<string, Layout>(),
): Promise<Layout> {
  const { boxes, arrows } = sketchChart(chart);
  const part = async (sketch: Sketch): Promise<Layout> => {
    const key = JSON.stringify([sketch, live]);
    const layout = known.get(key) ?? (await place(sketch, live, elk));
    known.set(key, layout);
    return layout;
  };
  const sync = boxes.find(({ id, isRegion, parent }) => id === SYNC && isRegion && parent === undefined);
  if (!sync) return part({ boxes, arrows });
  const inside = boxes.filter(({ parent }) => `${parent}.`.startsWith(`${SYNC}.`));
  const isInside = ({ from }: Arrow): boolean => inside.some(({ id }) => id === from);
  const own = {
    boxes: boxes.filter((box) => box !== sync && !inside.includes(box)),
    arrows: arrows.filter((arrow) => !isInside(arrow)),
  };
  const lifted = inside.map((box) => (box.parent === SYNC ? { ...box, parent: undefined } : box));
  const upper = own.boxes.length > 0 ? await part(own) : { ...areaOf({ height: MARGIN }), boxes: [], arrows: [] };
  return stack(upper, sync, await part({ boxes: lifted, arrows: arrows.filter(isInside) }));
}

/** Puts `inner` into `frame`, beneath `upper`. */
function stack(upper: Layout, frame: Box, inner: Layout): Layout {
  const text = frame.lines.map((line) => line.text).join(' · ');
  const [x, y, head] = [upper.x + MARGIN, upper.height, TYPE.titleHeight];
  const width = Math.max(inner.width, upper.width - 2 * MARGIN, textWidth(text, TYPE.small) + 2 * TYPE.inset);
  const move = <P extends Point>(point: P): P => ({ ...point, x: point.x - inner.x + x, y: point.y + y + head });
  const moved = inner.arrows.map((arrow) => ({
    ...arrow,
    points: arrow.points.map(move),
    labelArea: arrow.labelArea && move(arrow.labelArea),
  }));
  const around = { ...frame, lines: [{ text }], x, y, width, height: head + inner.height };
  const [boxes, arrows] = [
    [...upper.boxes, around, ...inner.boxes.map((box) => ({ ...move(box), parent: box.parent ?? frame.id }))],
    [...upper.arrows, ...moved],
  ];
  return { x: upper.x, y: 0, width: width + 2 * MARGIN, height: y + around.height + MARGIN, boxes, arrows };
}

async function place(sketch: Sketch, live: boolean, elk: Elk): Promise<Layout> {
  const { graph, connectors } = graphOf(sketch, live);
  const answer = await elk(graph);
  const found: Found = { areas: new Map(), pieces: new Map() };
  collect(answer, { x: 0, y: 0 }, found);
  const { width, height } = areaOf(answer);
  const { left, right } = routeConnectors(connectors, width, found);
  const pointsOf = (id: string, at = 0): Point[] => {
    const piece = found.pieces.get(`${id}.${at}`);
    return piece ? [...piece.slice(at > 0 ? 1 : 0), ...pointsOf(id, at + 1)] : [];
  };
  return {
    x: left,
    y: 0,
    width: right - left,
    height,
    boxes: sketch.boxes.map((box, at) => ({ ...box, ...areaOf(found.areas.get(`box${at}`) ?? {}) })),
    arrows: sketch.arrows.map((arrow, at) => ({
      ...arrow,
      points: pointsOf(`arrow${at}`),
      labelArea: found.areas.get(`arrow${at}`),
    })),
  };
}

/** ELK's answer in the chart's own coordinates. An arrow's area is that of its label. */
interface Found {
  readonly areas: Map<string, Area>;
  readonly pieces: Map<string, Point[]>;
}

function collect(node: ElkNode, origin: Point, found: Found): void {
  const shift = ({ x = 0, y = 0 }: Partial<Point>): Point => ({ x: origin.x + x, y: origin.y + y });
  for (const { id, sections = [], labels: [label] = [] } of node.edges ?? []) {
    const points = sections.flatMap(({ startPoint, bendPoints = [], endPoint }) => [
      startPoint,
      ...bendPoints,
      endPoint,
    ]);
    found.pieces.set(id, points.map(shift).map(pointOf));
    if (label) found.areas.set(id.replace(/\..*/, ''), areaOf({ ...label, ...shift(label) }));
  }
  for (const part of [...(node.ports ?? []), ...(node.children ?? [])]) {
    found.areas.set(part.id, areaOf({ ...part, ...shift(part) }));
  }
  for (const child of node.children ?? []) collect(child, shift(child), found);
}

/** Nests the connectors on each side, the shortest innermost, and returns how far the chart then reaches. */
function routeConnectors(
  connectors: readonly Connector[],
  width: number,
  found: Found,
): { left: number; right: number } {
  const reach = { left: 0, right: width };
  const at = (port: string): Point => pointOf(found.areas.get(port) ?? {});
  const spanOf = ({ source, target }: Connector): number => Math.abs(at(source).y - at(target).y);
  for (const { id, source, target } of connectors.toSorted((a, b) => spanOf(a) - spanOf(b))) {
    const [from, to] = [at(source), at(target)];
    const x = from.y < to.y ? (reach.right += GAP) - MARGIN + GAP : (reach.left -= GAP) + MARGIN - GAP;
    found.pieces.set(id, [from, { x, y: from.y }, { x, y: to.y }, to]);
  }
  return reach;
}

function pointOf({ x = 0, y = 0 }: Partial<Point>): Point {
  return { x: Math.round(x), y: Math.round(y) };
}

function areaOf(area: Partial<Area>): Area {
  return { ...pointOf(area), width: Math.round(area.width ?? 0), height: Math.round(area.height ?? 0) };
}
