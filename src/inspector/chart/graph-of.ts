import type { ElkLabel, ElkNode, LayoutOptions } from 'elkjs/lib/elk-api.js';
import type { Arrow, Box, Sketch } from './sketch-chart.ts';
import { TYPE, textWidth } from './typography.ts';

/** Room for a live rate. */
const LIVE_WIDTH = 38;

const COMMON: LayoutOptions = {
  'elk.algorithm': 'layered',
  'elk.separateConnectedComponents': 'false',
  'elk.spacing.nodeNode': '14',
  'elk.spacing.edgeNode': '10',
  'elk.spacing.edgeEdge': '8',
  'elk.spacing.edgeLabel': '2',
  'elk.spacing.nodeSelfLoop': '18',
  'elk.layered.spacing.nodeNodeBetweenLayers': '10',
  'elk.layered.spacing.edgeNodeBetweenLayers': '10',
  'elk.layered.spacing.edgeEdgeBetweenLayers': '7',
  'elk.layered.nodePlacement.strategy': 'NETWORK_SIMPLEX',
  'elk.layered.cycleBreaking.strategy': 'DEPTH_FIRST',
  'elk.layered.thoroughness': '20',
};

/** For regions that no arrow joins: they fill rows, in the machine's order. */
const IN_ROWS: LayoutOptions = { 'elk.algorithm': 'rectpacking', 'elk.aspectRatio': '2.2' };

/** The lane sets the chart's width, and with it the size of the text on a screen. */
const COMPACT: LayoutOptions = {
  'elk.layered.layering.strategy': 'LONGEST_PATH_SOURCE',
  'elk.layered.edgeLabels.centerLabelPlacementStrategy': 'SPACE_EFFICIENT_LAYER',
  'elk.layered.compaction.postCompaction.strategy': 'LEFT',
};

/** An unseen box around the states that lead from a loop's end back to its start. */
const RETURN_LANE = 'lane';

/** The part of an arrow between a port of the loop and one of the lane. ELK would tangle these, so they are not its job. */
export interface Connector {
  readonly id: string;
  readonly source: string;
  readonly target: string;
}

/**
 * The question for ELK; `live` leaves room for rates. Box `n` is the node `boxN`. ELK lays out each level
 * apart, so arrow `n` is cut at each border that it crosses, into the edges `arrowN.0`, `arrowN.1` and so on.
 */
export function graphOf(sketch: Sketch, live: boolean): { graph: ElkNode; connectors: Connector[] } {
  const loop = loopOf(sketch);
  const top = holder(
    'chart',
    !loop && sketch.boxes.some(hasChildren) ? 'DOWN' : 'RIGHT',
    '[top=16,left=16,bottom=16,right=16]',
  );
  if (loop) Object.assign(top.layoutOptions ?? {}, { 'elk.layered.crossingMinimization.strategy': 'NONE' });
  const lane = holder(RETURN_LANE, 'LEFT', '[top=0,left=0,bottom=0,right=0]', 'FIXED_ORDER');
  Object.assign(lane.layoutOptions ?? {}, COMPACT);
  /** For each box, the nodes from the outermost down to its own. */
  const paths = new Map<string | undefined, ElkNode[]>([[undefined, loop ? [top, lane] : [top]]]);
  sketch.boxes.forEach((box, at) => {
    const outer = (box === loop ? undefined : paths.get(box.parent)) ?? [top];
    const node = nodeOf(`box${at}`, box, live, box === loop ? 'FIXED_ORDER' : 'FIXED_SIDE');
    outer.at(-1)?.children?.push(node);
    paths.set(box.id, [...outer, node]);
  });
  if (loop) top.children?.push(lane);
  const connectors = sketch.arrows.flatMap((arrow, at) => {
    const [from = [], to = []] = [paths.get(arrow.from), paths.get(arrow.to)];
    return connect(`arrow${at}`, from, to, labelsOf(arrow, live), { rank: at, of: sketch.arrows.length });
  });
  for (const { id, shape } of sketch.boxes) {
    const node = paths.get(id)?.at(-1);
    if (shape === 'parallel' && node?.edges?.length === 0) Object.assign(node.layoutOptions ?? {}, IN_ROWS);
    if (shape === 'compound' && node?.edges?.length === 1) lineUp(node);
  }
  return { graph: top, connectors };
}

/** States with no arrow but the start's would form a column. Unseen edges put them in a row, in their order. */
function lineUp({ children = [], edges }: ElkNode): void {
  children
    .slice(1)
    .forEach(({ id }, at) => edges?.push({ id: `to ${id}`, sources: [children[at]?.id ?? ''], targets: [id] }));
}

/**
 * The one state with children, if the other top-level states lead into it and out of it. Such a chart fits a screen
 * best as a circuit: that state runs to the right, and the others run back beneath it.
 */
function loopOf({ boxes, arrows }: Sketch): Box | undefined {
  const tops = boxes.filter(({ parent }) => parent === undefined);
  const [group, ...more] = tops.filter(hasChildren);
  const outside = new Set(tops.filter((box) => box !== group && box.shape !== 'start').map(({ id }) => id));
  const enters = arrows.some(({ from, to }) => outside.has(from) && !outside.has(to));
  const leaves = arrows.some(({ from, to }) => !outside.has(from) && outside.has(to) && !from.startsWith('(start)'));
  return more.length === 0 && enters && leaves ? group : undefined;
}

function connect(
  id: string,
  from: ElkNode[],
  to: ElkNode[],
  labels: ElkLabel[],
  order: { rank: number; of: number },
): Connector[] {
  const isSelf = from.at(-1) === to.at(-1);
  const shared = from.filter((node, depth) => node === to[depth]).length - (isSelf ? 1 : 0);
  const around = from[shared - 1];
  const [leaves, enters] = [from.slice(shared).reverse(), to.slice(shared)];
  const endOn = (node: ElkNode | undefined, end: 'in' | 'out'): string => {
    if (!node?.ports) return node?.id ?? '';
    const [port, isLane] = [`${node.id}.${node.ports.length}`, node.id === RETURN_LANE];
    // Ports count clockwise, so with opposite orders the arrows between the loop and the lane do not cross.
    const index = String(isLane ? order.rank : order.of - order.rank);
    const side = (end === 'out') === isLane ? 'WEST' : 'EAST';
    node.ports.push({
      id: port,
      width: 0,
      height: 0,
      layoutOptions: { 'elk.port.side': side, 'elk.port.index': index },
    });
    return port;
  };
  // An arrow between a state and its own descendant ends on the inside of that state's border.
  const starts = leaves.length > 0 ? leaves.map((node) => endOn(node, 'out')) : [endOn(around, 'in')];
  const ends = enters.length > 0 ? enters.map((node) => endOn(node, 'in')) : [endOn(around, 'out')];
  const stops = [...starts, ...ends];
  const holders = [...leaves.slice(1), around, ...enters.slice(0, -1)];
  const labelled = holders.find((node) => node?.id === RETURN_LANE) ?? around;
  const connectors: Connector[] = [];
  holders.forEach((node, at) => {
    const [source = '', target = ''] = stops.slice(at);
    if (node === around && labelled !== around) connectors.push({ id: `${id}.${at}`, source, target });
    else
      node?.edges?.push({
        id: `${id}.${at}`,
        sources: [source],
        targets: [target],
        labels: node === labelled ? labels : [],
      });
  });
  return connectors;
}

function labelsOf({ label, from, to }: Arrow, live: boolean): ElkLabel[] {
  if (label.length === 0) return [];
  const width = Math.max(...label.map((line) => textWidth(line, TYPE.small)), live ? LIVE_WIDTH : 0) + 4;
  const height = (label.length + (live ? 1 : 0)) * TYPE.lineHeight;
  // On a state's arrows to itself, ELK lets inline labels cover each other.
  return [{ text: '-', width, height, layoutOptions: { 'elk.edgeLabels.inline': String(from !== to) } }];
}

function nodeOf(id: string, box: Box, live: boolean, ports: string): ElkNode {
  const { shape, title, lines } = box;
  if (shape === 'start') return { id, width: 10, height: 10 };
  if (shape === 'junction') return { id, width: textWidth(title, TYPE.small) + 16, height: 44 };
  const spare = live ? LIVE_WIDTH : 0;
  const widths = lines.map(({ text, transitions }) => textWidth(text, TYPE.small) + (transitions ? spare : 0));
  const width = Math.max(textWidth(title, TYPE.title), ...widths) + 2 * TYPE.inset;
  const height = TYPE.titleHeight + (lines.length > 0 ? lines.length * TYPE.lineHeight + 3 : 0);
  if (!hasChildren(box)) return { id, width, height };
  const node = holder(id, 'RIGHT', `[top=${height + 2},left=12,bottom=12,right=12]`, ports);
  const size = { 'elk.nodeSize.constraints': 'MINIMUM_SIZE', 'elk.nodeSize.minimum': `(${width},${height})` };
  return { ...node, width, height, layoutOptions: { ...node.layoutOptions, ...size } };
}

function holder(id: string, direction: string, padding: string, ports = 'FREE'): ElkNode {
  const layoutOptions = { ...COMMON, 'elk.direction': direction, 'elk.padding': padding, 'elk.portConstraints': ports };
  return { id, layoutOptions, children: [], edges: [], ports: [] };
}

function hasChildren({ shape }: Box): boolean {
  return shape === 'compound' || shape === 'parallel';
}
