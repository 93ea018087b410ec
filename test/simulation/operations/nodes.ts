import { aNode } from '../../../src/sim/builders.ts';
import type { Operation } from '../part.ts';
import type { World } from '../world.ts';

export const NODE_NAMES = ['node-a', 'node-b', 'node-c'];
const ZONE = 'topology.kubernetes.io/zone';

export function addNode({ cluster, dice }: World, name: string): void {
  cluster.apply(aNode(name, { zone: dice.chance(0.7) ? name.at(-1) : 'a', cpu: dice.pick([4, 4, 4, 8]) }));
}

const change =
  (patches: object[]): Operation =>
  (world) =>
    world.patch(world.any('Node'), world.dice.pick(patches));

export const NODE_OPERATIONS: Record<string, Operation> = {
  'add a Node': (world) => addNode(world, world.dice.pick(NODE_NAMES)),
  'replace a Node'(world) {
    const node = world.any('Node');
    world.delete(node);
    if (node && world.dice.chance(0.8))
      world.later(world.dice.duration(3000), () => addNode(world, node.metadata.name));
  },
  'move a Node': change(['a', 'b', 'c', null].map((zone) => ({ metadata: { labels: { [ZONE]: zone } } }))),
  'resize a Node': change(['2', '4', '7500m'].map((cpu) => ({ status: { allocatable: { cpu } } }))),
  'retire or enlist a Node': change([
    ...['True', 'False'].map((status) => ({ status: { conditions: [{ type: 'Ready', status }] } })),
    ...['', null].map((value) => ({ metadata: { labels: { 'node-role.kubernetes.io/control-plane': value } } })),
  ]),
};
