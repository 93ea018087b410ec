import { expect, test } from 'vitest';
import { selectorType } from '../../actors/selector/index.ts';
import { aNode, aPod, aService } from '../../src/testing.ts';
import { MANAGED_BY, POD_SLICES, SERVICE_NAME } from '../oracle/snapshot.ts';
import { start } from '../define/rig.ts';

async function selecting(text) {
  const rig = start(selectorType(), { mode: 'alongside' });
  const { bed, cluster } = rig;
  const select = (selector) => {
    cluster.patch('Service', 'default', 'all', { metadata: { annotations: { 'kube-troupe.dev/selector': selector } } });
    return bed.settle();
  };
  const published = () =>
    cluster.list('EndpointSlice').flatMap(({ endpoints }) => (endpoints ?? []).map(({ targetRef }) => targetRef.name));
  cluster.create(aNode('node-1'));
  cluster.create(aService('all', { selector: null }));
  cluster.create(aPod('web-1'));
  cluster.create(aPod('api-1'));
  cluster.create(aPod('api-db', { labels: { app: 'api', tier: 'db' } }));
  cluster.create(aPod('web-canary', { labels: { app: 'web', canary: '' } }));
  await select(text);
  return { ...rig, select, published: () => published().sort((a, b) => a.localeCompare(b)) };
}

test('the annotation takes the full grammar, and follows labels', async () => {
  const { bed, cluster, published } = await selecting('app in (web,api),tier!=db,!canary');
  expect(published()).toEqual(['api-1', 'web-1']);
  cluster.patch('Pod', 'default', 'web-canary', { metadata: { labels: { canary: null } } });
  cluster.patch('Pod', 'default', 'api-1', { metadata: { labels: { tier: 'db' } } });
  await bed.settle();
  expect(published()).toEqual(['web-1', 'web-canary']);
});

test.each([
  ['app in (web', /column 12/],
  [' ', /is empty/],
])('the bad selector %j gets a Warning, and the last good slices stay', async (text, message) => {
  const { bed, cluster, select, published } = await selecting('app=api,!tier');
  expect(await select(text)).toEqual([]);
  expect(cluster.list('Event')).toMatchObject([{ reason: 'InvalidSelector', message: expect.stringMatching(message) }]);
  await bed.restart();
  await bed.settle();
  expect(published()).toEqual(['api-1']);
  await select('tier');
  expect(published()).toEqual(['api-db']);
});

test('removing the annotation removes the slices', async () => {
  const { cluster, select } = await selecting('app=web');
  await select(null);
  expect(cluster.list('EndpointSlice')).toEqual([]);
});

test('a spec.selector overrules the annotation, with a Warning, and the slices wait for the stock ones', async () => {
  const { bed, cluster, reasons, published } = await selecting('app=web');
  cluster.patch('Service', 'default', 'all', { spec: { selector: { app: 'api' } } });
  await bed.settle();
  expect([published(), reasons()]).toEqual([['web-1', 'web-canary'], ['SelectorIgnored']]);
});

test("the stock controller's slices stay while ours cannot be written", async () => {
  let refuses = true;
  const intercept = (transport) => ({
    send: (request) =>
      refuses && request.method === 'POST' && request.path.includes('endpointslices')
        ? Promise.resolve({ status: 403, headers: {}, read: async () => {} })
        : transport.send(request),
  });
  const { bed, cluster } = start(selectorType(), { mode: 'alongside', intercept });
  const managers = () => cluster.list('EndpointSlice').map(({ metadata }) => metadata.labels[MANAGED_BY]);
  const labels = { [MANAGED_BY]: POD_SLICES, [SERVICE_NAME]: 'web' };
  const metadata = { name: 'web-stock', namespace: 'default', labels };
  cluster.create({ apiVersion: 'discovery.k8s.io/v1', kind: 'EndpointSlice', metadata, addressType: 'IPv4' });
  cluster.create(aService('web', { selector: null, annotations: { 'kube-troupe.dev/selector': 'app=web' } }));
  await bed.clock.advance(10_000);
  expect(managers()).toEqual([POD_SLICES]);
  refuses = false;
  await bed.settle();
  expect(managers()).toEqual(['selector.kube-troupe.dev']);
});
