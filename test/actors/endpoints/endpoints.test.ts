import { expect, test } from 'vitest';
import { anEndpoints, aService } from '../../../src/testing.ts';
import { MANAGED, startEndpoints, TRIGGER_TIME, webPod } from './rig.ts';

test.each([
  [false, 'http:8080 -> 10.1.0.0 !10.1.0.1'],
  [true, 'http:8080 -> 10.1.0.0 10.1.0.1 10.1.0.2'],
])('with publishNotReadyAddresses %s, the Pods are listed as %s', async (publishNotReadyAddresses, expected) => {
  const { bed, cluster, subsets } = startEndpoints();
  cluster.create(aService('web', { publishNotReadyAddresses }));
  const states = [{}, { ready: false }, {}, { phase: 'Succeeded' }, { ips: [] }, { ip: 'fd00::1' }];
  states.forEach((state, n) => cluster.create(webPod(n, state)));
  cluster.delete('Pod', 'default', 'web-2');
  await bed.settle();
  expect(subsets()).toEqual([expected]);
});

test("the object has the Service's labels, and an address names its Pod, Node and hostname", async () => {
  const { bed, cluster, stored } = startEndpoints();
  cluster.create(aService('web', { headless: true, labels: { team: 'x' }, annotations: { note: 'x' } }));
  const { uid } = cluster.create(webPod(0, { hostname: 'h', subdomain: 'web', node: 'missing' })).metadata;
  await bed.settle();
  const { metadata, subsets } = stored();
  expect(metadata.labels).toEqual({ team: 'x', ...MANAGED, 'service.kubernetes.io/headless': '' });
  expect([Object.keys(metadata.annotations), metadata.ownerReferences]).toEqual([[TRIGGER_TIME], undefined]);
  const targetRef = { kind: 'Pod', namespace: 'default', name: 'web-0', uid };
  expect(subsets).toEqual([
    {
      addresses: [{ ip: '10.1.0.0', hostname: 'h', nodeName: 'missing', targetRef }],
      ports: [{ name: 'http', port: 8080, protocol: 'TCP' }],
    },
  ]);
});

test('a dual-stack Service lists its primary family alone', async () => {
  const { bed, cluster, subsets } = startEndpoints();
  cluster.create(aService('web', { ipFamilies: ['IPv6', 'IPv4'] }));
  cluster.create(webPod(0, { ips: ['10.1.0.0', 'FD00:0::1'] }));
  await bed.settle();
  expect(subsets()).toEqual(['http:8080 -> fd00::1']);
});

test('each port is in one subset, and a Pod is only under the ports that it has', async () => {
  const { bed, cluster, subsets } = startEndpoints();
  const web = { name: 'web', port: 80, targetPort: 'http' };
  cluster.create(aService('web', { ports: [web, { name: 'm', port: 81 }] }));
  cluster.create(webPod(0));
  cluster.create(webPod(1, { ports: [{ name: 'http', containerPort: 9090 }] }));
  cluster.create(webPod(2, { ready: false }));
  cluster.create(webPod(3, { ports: [] }));
  await bed.settle();
  const named = ['web:8080 -> 10.1.0.0 !10.1.0.2', 'web:9090 -> 10.1.0.1'];
  expect(subsets()).toEqual(['m:81 -> 10.1.0.0 10.1.0.1 10.1.0.3 !10.1.0.2', ...named]);
  cluster.patch('Service', 'default', 'web', { spec: { ports: [web] } });
  await bed.settle();
  expect(subsets()).toEqual(named);
});

test('a headless Service without ports lists its Pods by IP as text, those that share one too', async () => {
  const { bed, cluster, subsets } = startEndpoints();
  cluster.create(aService('web', { headless: true, ports: [] }));
  ['10.0.0.2', '10.0.0.10', '10.0.0.1', '10.0.0.2'].forEach((ip, n) => cluster.create(webPod(n, { ip })));
  await bed.settle();
  expect(subsets()).toEqual(['-> 10.0.0.1 10.0.0.10 10.0.0.2 10.0.0.2']);
});

test('a Service without Pods has an object without subsets, which returns if it is deleted', async () => {
  const { bed, cluster, subsets } = startEndpoints();
  cluster.create(aService('web'));
  await bed.settle();
  cluster.delete('Endpoints', 'default', 'web');
  expect(await bed.settle()).toEqual([{ verb: 'create', kind: 'Endpoints', name: 'web' }]);
  expect(subsets()).toEqual([]);
});

test('an existing object is taken over, and keeps its annotations and finalizers', async () => {
  const { bed, cluster, stored, subsets } = startEndpoints();
  const handMade = { labels: { old: 'x' }, annotations: { note: 'x' }, subsets: [{ addresses: [{ ip: '10.9.9.9' }] }] };
  cluster.create(anEndpoints('web', handMade));
  cluster.patch('Endpoints', 'default', 'web', { metadata: { finalizers: ['example.com/hold'] } });
  cluster.create(aService('web'));
  await bed.settle();
  expect(stored().metadata).toMatchObject({ annotations: { note: 'x' }, finalizers: ['example.com/hold'] });
  expect([stored().metadata.labels, subsets()]).toEqual([MANAGED, []]);
});

test('the trigger time dates the change of readiness, and is removed by a change without a time', async () => {
  const { bed, cluster, stored, addPods } = startEndpoints();
  cluster.create(aService('web'));
  addPods(0, 2);
  await bed.settle();
  cluster.apply(webPod(0, { ready: false, readySince: '2025-06-01T00:00:00Z' }));
  expect(await bed.settle()).toHaveLength(1);
  expect(stored().metadata.annotations).toEqual({ [TRIGGER_TIME]: '2025-06-01T00:00:00Z' });
  cluster.delete('Pod', 'default', 'web-1');
  await bed.settle();
  expect(stored().metadata.annotations).toBeUndefined();
});

test('the batch period turns a burst of Pods into one write', async () => {
  const { bed, cluster, addPods } = startEndpoints({ batchPeriodMs: 1000 });
  cluster.create(aService('web'));
  await bed.settle();
  for (let n = 0; n < 5; n++) {
    addPods(n, n + 1);
    await bed.clock.advance(100);
  }
  expect(await bed.settle()).toHaveLength(1);
});
