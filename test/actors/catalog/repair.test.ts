import { expect, test } from 'vitest';
import { startCatalog } from './rig.ts';

test('a headless Service that someone makes an ExternalName is replaced, as no patch can bring it back', async () => {
  const { bed, cluster, service } = startCatalog();
  service({ ports: [{ targetPort: 'sql' }] });
  await bed.settle();
  cluster.patch('Service', 'default', 'db', { spec: { type: 'ExternalName', externalName: 'example.com' } });
  await bed.settle();
  expect(cluster.get('Service', 'default', 'db').spec).toMatchObject({ type: 'ClusterIP', clusterIP: 'None' });
});
