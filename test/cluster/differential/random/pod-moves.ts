import { ZONE_LABEL } from '../../control-plane.ts';
import { container } from '../shapes.ts';
import type { Move, RandomWalk } from './random-walk.ts';

const NUMBERS = Array.from({ length: 24 }, (_, index) => index + 1);

const labelsFor = (w: RandomWalk) => ({ app: w.oneOf(['web', 'web', 'web', 'api']), tier: w.oneOf(['x', 'y']) });

/** Replaces the Pod of that name, if there is one. */
export const createPod: Move = async (w) => {
  const n = w.oneOf(NUMBERS);
  const [v4, v6] = [`10.0.0.${w.chance(0.1) ? 1 : n}`, `fd00::${n}`];
  const ports = w.oneOf([8080, 8080, 9090, 0]);
  const options = {
    labels: labelsFor(w),
    node: w.oneOf(['node-a', 'node-a', 'node-b', 'node-b', 'node-c', 'node-c', w.node]),
    ips: w.oneOf([[v4], [v4], [v4, v6], [v4, v6], [v6, v4], [v6], []]),
    ready: w.chance(0.8),
    spec: {
      containers: [container(ports ? [{ name: 'web', containerPort: ports }] : [])],
      ...(w.chance(0.3) && { hostname: `host-${n}`, subdomain: w.oneOf(['s1', 's2']) }),
    },
  };
  if (w.pods.has(n)) await w.stage.delete('pods', `p${n}`);
  w.pods.add(n);
  await w.stage.pod(n, options);
  return `create p${n} ${JSON.stringify(options)}`;
};

const onPod =
  (change: (w: RandomWalk, name: string, n: number) => Promise<string>): Move =>
  async (w) => {
    const n = w.oneOf(w.pods);
    return n ? `p${n}: ${await change(w, `p${n}`, n)}` : undefined;
  };

const setReadiness = onPod(async (w, name) => {
  const ready = w.chance(0.5);
  await w.stage.setPod(name, { ready });
  return `ready ${ready}`;
});

const finish = onPod(async (w, name, n) => {
  const ending = w.oneOf(['Succeeded', 'Failed', 'terminate', 'terminate', 'delete', 'delete']);
  if (ending === 'delete') await w.stage.delete('pods', name);
  else if (ending === 'terminate') await w.stage.terminate(name);
  else await w.stage.setPod(name, { phase: ending });
  // The server gives a finished Pod no grace, so ask whether it is still there.
  const left = await w.stage.sides[0]!.api.list('pods', w.stage.namespace, { fieldSelector: `metadata.name=${name}` });
  if (left.length === 0) w.pods.delete(n);
  return ending;
});

const relabel = onPod(async (w, name) => {
  const labels = labelsFor(w);
  await w.stage.patch('pods', name, { metadata: { labels } });
  return `labels ${JSON.stringify(labels)}`;
});

export const changeNode: Move = async (w) => {
  const zone = w.oneOf(['a', 'b', 'c', 'd', undefined]);
  if (!w.hasNode) await w.stage.each((api) => api.createNode({ name: w.node, zone, ready: false }));
  else if (w.chance(0.7))
    await w.stage.patch('nodes', w.node, { metadata: { labels: { [ZONE_LABEL]: zone ?? null } } });
  else {
    await w.stage.delete('nodes', w.node);
    w.hasNode = false;
    return 'delete the Node';
  }
  w.hasNode = true;
  return `the Node is in zone ${zone}`;
};

/** A move's weight is how often it is listed. */
export const POD_MOVES = [createPod, createPod, createPod, setReadiness, setReadiness, finish, relabel, changeNode];
