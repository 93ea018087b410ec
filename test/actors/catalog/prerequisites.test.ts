import { expect, test } from 'vitest';
import { catalogTypes } from '../../../actors/catalog/index.ts';
import { API_VERSION } from '../../../actors/catalog/kinds.ts';
import { aService } from '../../../src/testing.ts';
import { start } from '../../define/rig.ts';
import { startCatalog } from './rig.ts';

const A = '192.0.2.1';

test('a process without ranges stops writing when catalog slices appear, and resumes when they go', async () => {
  const { bed, cluster } = start(catalogTypes());
  await bed.settle();
  const labels = {
    'kubernetes.io/service-name': 'db',
    'endpointslice.kubernetes.io/managed-by': 'catalog.kube-troupe.dev',
  };
  const slice = { apiVersion: 'discovery.k8s.io/v1', kind: 'EndpointSlice', addressType: 'IPv4' };
  cluster.create({ ...slice, metadata: { name: 'db-1', labels }, endpoints: [{ addresses: [A] }] });
  cluster.create({ apiVersion: API_VERSION, kind: 'CatalogService', metadata: { name: 'db' }, spec: {} });
  expect([await bed.settle(), bed.runtime.status.ready]).toEqual([[], false]);
  cluster.delete('EndpointSlice', 'default', 'db-1');
  expect([(await bed.settle()).map(({ kind }) => kind), bed.runtime.status.ready]).toEqual([
    ['Service', 'CatalogService'],
    true,
  ]);
});

test('while a CRD is missing from a running catalog nothing is written, and in time the process is unready', async () => {
  let missing = false;
  const watches = new Set<AbortController>();
  const intercept = (transport) => ({
    close: () => transport.close(),
    send(request) {
      if (!request.path.includes('/healthstatuses')) return transport.send(request);
      if (missing) return transport.send({ ...request, path: request.path.replace('healthstatuses', 'nothings') });
      const cut = new AbortController();
      watches.add(cut);
      return transport.send({ ...request, signal: AbortSignal.any([request.signal, cut.signal]) });
    },
  });
  const { bed, service, workload, ready } = startCatalog({}, { intercept });
  const after = (ms) => bed.clock.advance(ms).then(() => [bed.runtime.status.ready, ...ready()]);
  service();
  await bed.settle();
  missing = true;
  for (const watch of watches) watch.abort();
  await after(5000);
  workload('db-1', A);
  expect([await after(5000), await after(30_000)]).toEqual([[true], [false]]);
  missing = false;
  expect(await after(15_000)).toEqual([true, A]);
});

test("a Service's cluster IP is refused where there are no ServiceCIDRs, even by a range of its own", async () => {
  const { bed, cluster, service, workload, published, condition } = startCatalog({ allowCidrs: ['10.96.0.50/32'] });
  const theirs = aService('api', { namespace: 'other' });
  cluster.create({ ...theirs, spec: { ...theirs.spec, clusterIP: '10.96.0.50' } });
  service();
  workload('db-1', '10.96.0.50');
  await bed.settle();
  expect([published(), condition('Workload', 'db-1', 'AddressesAccepted').message]).toEqual([
    [],
    "10.96.0.50 is in the cluster's Service range",
  ]);
});
