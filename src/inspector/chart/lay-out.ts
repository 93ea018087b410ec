import type { ElkNode } from 'elkjs/lib/elk-api.js';
import { graphOf, type Turn } from './graph-of.ts';
import type { Arrow, Box, Sketch } from './sketch-chart.ts';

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

const TURN_GAP = 8;
const MARGIN = 16;

/** Gives everything in a sketch its place. `live` leaves room for rates. */
export async function layOut(
  sketch: Sketch,
  live: boolean,
  elk: (graph: ElkNode) => Promise<ElkNode>,
): Promise<Layout> {
  const { graph, turns } = graphOf(sketch, live);
  const answer = await elk(graph);
  const found: Found = { areas: new Map(), pieces: new Map() };
  collect(answer, { x: 0, y: 0 }, found);
  const { width, height } = areaOf(answer);
  const { left, right } = routeTurns(turns, width, found);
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

/** Equal keys mean equal layouts. */
export function layoutKey(sketch: Sketch, live: boolean): string {
  return JSON.stringify([sketch, live]);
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

/** Nests the turns on each side, the shortest innermost, and returns how far the chart then reaches. */
function routeTurns(turns: readonly Turn[], width: number, found: Found): { left: number; right: number } {
  const reach = { left: 0, right: width };
  const at = (port: string): Point => pointOf(found.areas.get(port) ?? {});
  const spanOf = ({ source, target }: Turn): number => Math.abs(at(source).y - at(target).y);
  for (const { id, source, target } of turns.toSorted((a, b) => spanOf(a) - spanOf(b))) {
    const [from, to] = [at(source), at(target)];
    const x =
      from.y < to.y ? (reach.right += TURN_GAP) - MARGIN + TURN_GAP : (reach.left -= TURN_GAP) + MARGIN - TURN_GAP;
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
