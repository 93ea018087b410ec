import { expect, test } from 'vitest';
import { endpointSliceType, endpointsType, mirroringType, selectorType } from '../../actors/index.ts';
import { aNode, anEndpoints, aPod, aService } from '../../src/testing.ts';
import { start } from '../define/rig.ts';
import { MANAGED_BY } from '../oracle/snapshot.ts';

const SELECTOR = 'kube-troupe.dev/selector';
const LEGACY = 'kube-troupe.dev/legacy-endpoints';
const ANNOTATED = {
  metadata: { annotations: { [SELECTOR]: 'app in (web)', [LEGACY]: 'true' } },
  spec: { selector: null },
};

async function published(before?) {
  const rig = start([endpointSliceType(), mirroringType(), endpointsType(), selectorType()]);
  const { bed, cluster } = rig;
  cluster.create(aNode('node-1'));
  cluster.create(aPod('web-1', { ip: '10.1.0.1' }));
  cluster.create(aService('web', { selector: null, labels: { team: 'a' } }));
  const patch = (change) => (cluster.patch('Service', 'default', 'web', change), bed.settle());
  before?.(cluster);
  await bed.settle();
  await patch(ANNOTATED);
  return { ...rig, patch, stored: () => cluster.get<any>('Endpoints', 'default', 'web') };
}

test('the Endpoints object follows the Pods, is not mirrored, and goes with the annotation', async () => {
  const { bed, cluster, patch, stored } = await published();
  expect(stored()).toMatchObject({
    metadata: { labels: { team: 'a', 'endpointslice.kubernetes.io/skip-mirror': 'true' } },
    subsets: [{ addresses: [{ ip: '10.1.0.1', targetRef: { name: 'web-1' } }], ports: [{ name: 'http', port: 8080 }] }],
  });
  expect(cluster.list('EndpointSlice').map(({ metadata }) => metadata.labels[MANAGED_BY])).toEqual([
    'selector.kube-troupe.dev',
  ]);
  await bed.restart();
  expect(await bed.settle()).toEqual([]);

  await patch({ metadata: { annotations: { [SELECTOR]: 'app in (' } } });
  cluster.apply(aPod('web-1', { ip: '10.1.0.1', ready: false }));
  expect((await bed.settle()).map(({ kind }) => kind)).toEqual(['EndpointSlice', 'Endpoints']);
  expect(stored().subsets).toMatchObject([{ notReadyAddresses: [{ ip: '10.1.0.1' }] }]);
  await patch({ metadata: { annotations: { [LEGACY]: null } } });
  expect(stored()).toBeUndefined();
});

test("it replaces the stock controller's, and is handed back to it", async () => {
  const plain = { metadata: { annotations: null }, spec: { selector: { app: 'web' } } };
  const { patch, stored } = await published((cluster) => cluster.patch('Service', 'default', 'web', plain));
  expect(stored().metadata.labels['endpoints.kubernetes.io/managed-by']).toBe('selector.kube-troupe.dev');
  await patch(plain);
  expect(stored().metadata.labels).toEqual({ team: 'a', 'endpoints.kubernetes.io/managed-by': 'endpoint-controller' });
  expect(stored().subsets[0].addresses).toHaveLength(1);
});

test('a hand-written one stays, with a Warning, until it is deleted', async () => {
  const subsets = [{ addresses: [{ ip: '192.0.2.1' }] }];
  const { bed, cluster, stored, reasons } = await published((it) => it.create(anEndpoints('web', { subsets })));
  expect([stored().subsets, reasons()]).toEqual([subsets, ['NameTaken']]);
  cluster.delete('Endpoints', 'default', 'web');
  await bed.settle();
  expect(stored().subsets[0].addresses[0].ip).toBe('10.1.0.1');
  cluster.delete('Service', 'default', 'web');
  await bed.settle();
  expect(stored()).toBeUndefined();
});
