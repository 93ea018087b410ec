import { expect, it } from 'vitest';
import { causesText, rootCauses } from '../../../src/endpoints/pods/root-cause.ts';
import { nodeKind } from '../../../src/kube/kinds/node.ts';
import { podKind } from '../../../src/kube/kinds/pod.ts';
import { Store } from '../../../src/kube/store.ts';
import { aNode, aPod } from '../../../src/sim/builders.ts';
import { UNREADY, unreadyPod } from './unready-pods.ts';

const pod = (...args: Parameters<typeof unreadyPod>) => podKind.fromJson(unreadyPod(...args));

it.each(Object.entries(UNREADY))('finds the cause: %s', (kind, { reason, message }) => {
  expect(rootCauses([pod(kind)])).toMatchObject([{ reason, message, pods: [kind] }]);
  expect(JSON.stringify(pod(kind))).not.toContain('password');
});

it('groups like causes, puts faults first, and passes over ready Pods', () => {
  const pods = [
    ...['e1', 'e2', 'e3'].map((name) => pod('evicted', name)),
    pod('image'),
    pod('oom', 'b'),
    pod('oom-restarted', 'a'),
    podKind.fromJson(aPod('fine')),
  ];
  expect(causesText(rootCauses(pods))).toBe(
    'container app was OOMKilled (2 Pods); container app cannot pull the image shop/app:2 (Pod image); it was evicted: The node was low on resource: memory (3 Pods)',
  );
  expect(rootCauses(pods.toReversed())).toEqual(rootCauses(pods));
});

it('blames Nodes that are down or gone, whatever the Pods last reported', () => {
  const nodeOf = (name: string) => (name === 'gone' ? null : nodeKind.fromJson(aNode(name, { ready: false })));
  const pods = ['n2', 'n1', 'gone'].map((node) => pod('crash', `on-${node}`, node));
  expect(causesText(rootCauses(pods, nodeOf))).toBe(
    'Nodes n1, n2 are not ready (2 Pods); Node gone does not exist (Pod on-gone)',
  );
});

it('keeps no detail of a ready Pod, and the latest of an unready one without telling anyone', () => {
  expect(podKind.fromJson(aPod('fine'))).not.toHaveProperty('detail');
  const store = new Store(podKind);
  let told = 0;
  store.subscribe(() => told++);
  for (const kind of ['image', 'oom']) {
    store.put(podKind.fromJson({ ...unreadyPod(kind), metadata: { name: 'p', resourceVersion: kind } }));
  }
  expect([told, rootCauses(store.all())[0]?.reason]).toEqual([1, 'OOMKilled']);
});
