import { children, defineActor, defineKind, nodeKind } from 'kube-troupe';
import { aNode, TestBed } from 'kube-troupe/testing';
import { expect, it } from 'vitest';

it("a cluster-scoped subject's live read keeps to the watched namespaces, as the derived RBAC does", async () => {
  const namespaces = ['a', 'b'];
  const type = defineActor({
    name: 'per-node',
    subject: nodeKind,
    owns: { maps: children(defineKind({ apiVersion: 'v1', kind: 'ConfigMap', plural: 'configmaps' })) },
    desired: ({ name }) => ({ maps: namespaces.map((namespace) => ({ metadata: { name, namespace } })) }),
  });
  const liveReads = [];
  let creates = 0;
  const intercept = (transport) => ({
    close: () => transport.close(),
    async send(request) {
      if (request.path.includes('actor-type%3D')) liveReads.push(request.path.split('?')[0]);
      const response = await transport.send(request);
      if (request.method === 'POST' && request.path.includes('configmaps') && ++creates === 2)
        throw new Error('the reply was lost');
      return response;
    },
  });
  const bed = new TestBed(type, { namespaces, intercept });
  bed.cluster.create(aNode('n1'));
  await bed.settle();
  expect(liveReads).toEqual(namespaces.map((namespace) => `/api/v1/namespaces/${namespace}/configmaps`));
  expect([creates, bed.cluster.list('ConfigMap').length]).toEqual([2, 2]);
});
