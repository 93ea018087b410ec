import { expect, test } from 'vitest';
import { aService } from '../../../src/testing.ts';
import { MANAGED, OVER_CAPACITY, startEndpoints, TRIGGER_TIME, webPod } from './rig.ts';

const sizes = ({ subsets }) =>
  subsets.map(({ addresses = [], notReadyAddresses = [] }) => [addresses.length, notReadyAddresses.length]);
const NAMED_PORT = { ports: [{ name: 'http', port: 80, targetPort: 'http' }] };
const onPort = (containerPort) => ({ ports: [{ name: 'http', containerPort }] });

test('a subset that truncation empties is dropped, so the write is accepted', async () => {
  const { bed, cluster, stored, addPods } = startEndpoints();
  addPods(0, 1001);
  addPods(1001, 1003, { ready: false, ...onPort(9090) });
  cluster.create(aService('web', NAMED_PORT));
  await bed.settle();
  expect([sizes(stored()), stored().metadata.annotations[OVER_CAPACITY]]).toEqual([[[1000, 0]], 'truncated']);
});

test('1,001 Pods cost no write while nothing changes, and two that remain are not over capacity', async () => {
  const { bed, cluster, stored, subsets, addPods } = startEndpoints();
  addPods(0, 1001);
  cluster.create(aService('web'));
  await bed.settle();
  for (const poke of ['1', '2', '3']) {
    cluster.patch('Service', 'default', 'web', { metadata: { annotations: { poke } } });
    expect(await bed.settle()).toEqual([]);
  }
  for (let n = 2; n < 1001; n++) cluster.delete('Pod', 'default', `web-${n}`, { gracePeriodSeconds: 0 });
  await bed.settle();
  expect([subsets(), stored().metadata.annotations]).toEqual([['http:8080 -> 10.1.0.0 10.1.0.1'], undefined]);
});

test.each([
  ['subsets', { subsets: [{ addresses: [{ ip: '10.9.9.9' }] }] }],
  ['labels', { metadata: { labels: { 'endpoints.kubernetes.io/managed-by': 'me', extra: 'x' } } }],
  ['over-capacity annotation', { metadata: { annotations: { [OVER_CAPACITY]: 'truncated' } } }],
])('an outside edit of the %s is repaired at once, in one write', async (_, patch) => {
  const { bed, cluster, stored, subsets, addPods } = startEndpoints();
  cluster.create(aService('web'));
  addPods(0, 1);
  await bed.settle();
  cluster.patch('Endpoints', 'default', 'web', patch);
  await bed.clock.advance(1);
  const { labels, annotations } = stored().metadata;
  expect([subsets(), labels, annotations]).toEqual([['http:8080 -> 10.1.0.0'], MANAGED, undefined]);
  expect(await bed.settle()).toHaveLength(1);
});

test('a Pod with a link-local IP is left out with a Warning, and one without a Node is listed', async () => {
  const { bed, cluster, subsets, events } = startEndpoints();
  cluster.create(aService('web'));
  cluster.create(webPod(0, { ip: '169.254.0.7' }));
  cluster.create(webPod(1, { node: null }));
  await bed.settle();
  expect(subsets()).toEqual(['http:8080 -> 10.1.0.1']);
  expect(events()).toMatchObject([
    { type: 'Warning', reason: 'FailedToUpdateEndpoint', message: expect.stringContaining('web-0') },
  ]);
});

test('an unready Pod whose phase alone becomes Failed leaves', async () => {
  const { bed, cluster, subsets, addPods } = startEndpoints();
  cluster.create(aService('web'));
  addPods(0, 1, { ready: false });
  await bed.settle();
  cluster.patch('Pod', 'default', 'web-0', { status: { phase: 'Failed' } });
  await bed.settle();
  expect(subsets()).toEqual([]);
});

test("neither the controller's labels on the Service nor another order of things causes a write", async () => {
  const { bed, cluster, stored, addPods } = startEndpoints();
  const labels = { 'service.kubernetes.io/headless': '', 'endpoints.kubernetes.io/managed-by': 'me' };
  const ports = [...NAMED_PORT.ports, { name: 'a', port: 81 }, { name: 'b', port: 82 }];
  cluster.create(aService('web', { labels, ports }));
  addPods(0, 2);
  addPods(2, 3, onPort(9090));
  await bed.settle();
  expect(stored().metadata.labels).toEqual(MANAGED);
  const subsets = stored().subsets.map((subset) => ({
    addresses: subset.addresses.reverse(),
    ports: subset.ports.reverse(),
  }));
  await bed.restart(() => cluster.patch('Endpoints', 'default', 'web', { subsets: subsets.reverse() }));
  expect(await bed.settle()).toEqual([]);
});

/** Has the server refuse the next write of this method to an Endpoints object. */
function refusingOnce(method) {
  let refused = false;
  return (transport) => ({
    send(request) {
      if (refused || request.method !== method || !request.path.includes('/endpoints')) return transport.send(request);
      refused = true;
      const body = Buffer.from(
        JSON.stringify({ kind: 'Status', code: 403, reason: 'Forbidden', message: 'not today' }),
      );
      return Promise.resolve({
        status: 403,
        headers: { 'content-type': 'application/json' },
        read: async (take) => take(body),
      });
    },
  });
}

test.each([
  ['POST', 'FailedToCreateEndpoint'],
  ['PUT', 'FailedToUpdateEndpoint'],
])(
  "a refused %s is told as %s in the Service's namespace, and the retry keeps the trigger time",
  async (method, reason) => {
    const { bed, cluster, events } = startEndpoints({}, { intercept: refusingOnce(method) });
    const annotations = () => cluster.get('Endpoints', 'shop', 'web')!.metadata.annotations;
    cluster.create(webPod(0, { namespace: 'shop' }));
    const { creationTimestamp } = cluster.create(aService('web', { namespace: 'shop' })).metadata;
    await bed.settle();
    expect(annotations()).toEqual({ [TRIGGER_TIME]: creationTimestamp });
    cluster.apply(webPod(0, { namespace: 'shop', ready: false, readySince: '2025-06-01T00:00:00Z' }));
    await bed.settle();
    expect(annotations()).toEqual({ [TRIGGER_TIME]: '2025-06-01T00:00:00Z' });
    expect(events()).toMatchObject([
      {
        reason,
        metadata: { namespace: 'shop' },
        involvedObject: { kind: 'Endpoints', namespace: 'shop', name: 'web' },
        source: { component: 'endpoint-controller' },
      },
    ]);
  },
);

test('deleting a Service costs no DELETE that the server has made already', async () => {
  const { bed, cluster } = startEndpoints();
  cluster.create(aService('web'));
  await bed.settle();
  const methods: string[] = [];
  cluster.onRequest(({ method }) => methods.push(method));
  cluster.delete('Service', 'default', 'web');
  await bed.settle();
  expect(methods).not.toContain('DELETE');
  expect([bed.runtime.pools.get('endpoints')!.actors.size, bed.runtime.router.entries]).toEqual([0, 0]);
});

test('with the Endpoints watch 2 s behind, a Pod that goes unready and ready again ends ready', async () => {
  const { bed, cluster, subsets, addPods, lagWatch } = startEndpoints();
  cluster.create(aService('web'));
  addPods(0, 1);
  await bed.settle();
  lagWatch('endpoints', 2000);
  cluster.apply(webPod(0, { ready: false }));
  await bed.clock.advance(100);
  expect(subsets()).toEqual(['http:8080 -> !10.1.0.0']);
  cluster.apply(webPod(0));
  await bed.clock.advance(100);
  expect(subsets()).toEqual(['http:8080 -> 10.1.0.0']);
  expect(await bed.settle()).toHaveLength(2);
  expect(subsets()).toEqual(['http:8080 -> 10.1.0.0']);
});
