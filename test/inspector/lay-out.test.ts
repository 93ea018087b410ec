import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createMachine } from 'xstate';
import { catalogTypes, endpointSliceType, selectorType } from '../../actors/index.ts';
import { chartOf } from '../../src/inspector/chart/chart-of.ts';
import { layOut } from '../../src/inspector/chart/lay-out.ts';
import { preparedLayouts } from '../../src/inspector/chart/prepared-layouts.ts';
import { runElk } from '../../src/inspector/chart/run-elk.ts';
import { typeMachine } from '../../src/inspector/chart/type-machine.ts';
import { rootMachine } from '../../src/runtime/root/root-machine.ts';
import { playerMachine } from './player.ts';
import { playerType } from './rig.ts';

/** With room for rounding where `by` is positive. */
const within = ({ x, y }, area, by) =>
  x >= area.x - by && x <= area.x + area.width + by && y >= area.y - by && y <= area.y + area.height + by;
const onBorder = (point, area) => point && within(point, area, 2) && !within(point, area, -2);
const contains = (outer, inner) =>
  within(inner, outer, 1) && within({ x: inner.x + inner.width, y: inner.y + inner.height }, outer, 1);
const overlap = (a, b) =>
  a.x + 1 < b.x + b.width && b.x + 1 < a.x + a.width && a.y + 1 < b.y + b.height && b.y + 1 < a.y + a.height;

async function faultsOf(machine): Promise<string[]> {
  const layout = await layOut(chartOf(machine, 'm'), true, runElk);
  const { boxes, arrows } = layout;
  const boxOf = (id) => boxes.find((box) => box.id === id);
  const leaves = boxes.filter(({ id }) => !boxes.some(({ parent }) => parent === id));
  const labels = arrows.flatMap(({ labelArea }) => labelArea ?? []);
  const faults = boxes.flatMap((box) => [
    !contains(boxOf(box.parent) ?? layout, box) && `${box.id} is outside its parent`,
    boxes.some((other) => other !== box && other.parent === box.parent && overlap(box, other)) &&
      `${box.id} covers another`,
  ]);
  for (const { from, to, points, label, labelArea } of arrows) {
    const others = [...leaves, ...labels].filter((other) => other !== labelArea);
    faults.push(
      !(onBorder(points[0], boxOf(from)) && onBorder(points.at(-1), boxOf(to))) && `${from} > ${to} is loose`,
      !points.every((point) => within(point, layout, 0)) && `${from} > ${to} leaves the picture`,
      label.length > 0 &&
        (!labelArea || others.some((other) => overlap(labelArea, other))) &&
        `${from} > ${to} has no readable label`,
    );
  }
  return faults.filter((fault) => fault !== false);
}

test.each([
  ['player', playerMachine()],
  ['root', rootMachine],
  ["player type's", typeMachine(playerType())],
  ...[endpointSliceType(), ...catalogTypes()].map((type) => [type.name, typeMachine(type)] as const),
  ['looping', createMachine({ id: 'm', initial: 'x', states: { x: {} }, on: { a: '#m', b: '#m' } })],
  ['stateless', createMachine({ on: { changed: {} } })],
])('in the %s chart, arrows join their states and nothing covers a label', async (_, machine) => {
  expect(await faultsOf(machine)).toEqual([]);
});

test('ELK is asked only for the parts of a chart that were not prepared, and the picture is the same', async () => {
  const known = new Map(JSON.parse(JSON.stringify(await preparedLayouts([endpointSliceType()]))) as [string, never][]);
  let asked = 0;
  const draw = async (type, layouts?) => {
    const elk = (graph) => (asked++, runElk(graph));
    return layOut(chartOf(typeMachine(type), type.name), true, elk, layouts);
  };
  const drawn = [await draw(selectorType(), known), asked, await draw(playerType(), known), asked];
  expect(drawn).toEqual([await draw(selectorType()), 0, await draw(playerType()), 1]);
});

test('arrows and labels are as sound in any machine', async () => {
  const states = fc.array(fc.record({ parent: fc.nat(), parallel: fc.boolean() }), { minLength: 1, maxLength: 8 });
  const moves = fc.array(fc.tuple(fc.nat(), fc.nat(), fc.constantFrom('a', 'b', 'aLongEventName')), { maxLength: 12 });
  const property = fc.asyncProperty(states, moves, async (children, transitions) => {
    const nodes: any[] = [{ id: 'n0', on: {} }];
    for (const { parent, parallel } of children) {
      const [holder, node] = [nodes[parent % 2 === 0 ? 0 : parent % nodes.length], { id: `n${nodes.length}`, on: {} }];
      if (!holder.states)
        Object.assign(holder, parallel && holder.id !== 'n0' ? { type: 'parallel' } : { initial: node.id });
      holder.states = { ...holder.states, [node.id]: node };
      nodes.push(node);
    }
    for (const [from, to, event] of transitions) nodes[from % nodes.length].on[event] = `#n${to % nodes.length}`;
    expect(await faultsOf(createMachine(nodes[0]))).toEqual([]);
  });
  await fc.assert(property, { seed: 1, numRuns: 40 });
});
