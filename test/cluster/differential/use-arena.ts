import { afterAll, beforeAll } from 'vitest';
import { type ControlPlane, startControlPlane } from '../control-plane.ts';
import { type Runner, Side } from './side.ts';
import { NODES, Stage } from './stage.ts';

/** DIFFERENTIAL_SUBJECT=stock puts the stock controllers in troupe's place, to check a new scenario by itself. */
export const SUBJECT: Runner = process.env.DIFFERENTIAL_SUBJECT === 'stock' ? 'stock' : 'troupe';

export interface ArenaOptions {
  /** One real control plane each. Default: the stock controllers on one and troupe on the other. */
  runners?: Runner[];
  /** Flags that both programs take. */
  flags?: string[];
}

export interface Arena {
  sides: Side[];
  /** A fresh namespace on every side. */
  stage(): Promise<Stage>;
  /** Undoes what scenarios did to Nodes. Those scenarios cannot run beside others. */
  resetNodes(): Promise<unknown>;
}

/** Control planes for the enclosing suite, with `NODES` and all three controllers running. */
export function useArena({ runners = ['stock', SUBJECT], flags = [] }: ArenaOptions = {}): Arena {
  const planes: ControlPlane[] = [];
  const sides: Side[] = [];
  let stages = 0;

  const resetNodes = async ({ api }: Side) => {
    await api.request('DELETE', '/api/v1/nodes');
    await Promise.all([...NODES, { name: 'nudge', ready: false }].map((node) => api.createNode(node)));
  };

  beforeAll(async () => {
    const started = runners.map(async (runner, index) => {
      const plane = await startControlPlane({ audit: true });
      planes.push(plane);
      const side = (sides[index] = new Side(plane, flags));
      await resetNodes(side);
      await side.run(runner);
    });
    await Promise.allSettled(started);
    await Promise.all(started);
  });
  afterAll(() => Promise.all(planes.map((plane) => plane.stop())));

  return {
    sides,
    async stage() {
      const stage = new Stage(sides, `scenario-${++stages}`);
      await stage.each((api, name) => api.create('namespaces', '', { metadata: { name } }));
      return stage;
    },
    resetNodes: () => Promise.all(sides.map(resetNodes)),
  };
}
