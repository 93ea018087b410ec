import { expect, it } from 'vitest';
import {
  planEndpointSlices,
  Reconciler,
  type ReconcilerOptions,
  serviceControllerKey,
  TopologyCache,
} from '../../src/library/index.ts';
import { aNode, aPod, aService, type ServiceOptions } from '../../src/sim/builders.ts';
import type { Json } from '../oracle/snapshot.ts';
import { AUTO } from '../endpoints/slices/rig.ts';
import { SliceStore } from '../endpoints/slices/slice-store.ts';

const nodes = ['a', 'b'].map((zone) => aNode(zone, { zone }));
const pods = ['a', 'b'].map((node, id) => aPod(`web-${id}`, { node, ips: [`10.0.0.${id}`, `fd00::${id + 1}`] }));
const basics = {
  controllerName: 'test',
  nodeLookup: (name: string) => nodes.find(({ metadata }) => metadata.name === name),
};

function service(options: ServiceOptions = {}) {
  const { metadata, ...rest } = aService('web', { ipFamilies: ['IPv4'], ...options });
  return { ...rest, metadata: { ...metadata, uid: 'u' } };
}

/** A Reconciler on a store. Each of `failures` is thrown by one request, in turn. */
function setUp(options: Partial<ReconcilerOptions> = {}, failures: unknown[] = []) {
  const store = new SliceStore();
  const events: string[] = [];
  const request = (act: (request: Json) => Json) => async (argument: Json) => {
    if (failures.length > 0) throw failures.shift();
    return act(argument);
  };
  const put = request(({ body }) => store.put(body));
  const reconciler = new Reconciler({
    ...basics,
    client: {
      createNamespacedEndpointSlice: put,
      replaceNamespacedEndpointSlice: put,
      deleteNamespacedEndpointSlice: request(({ name }) => store.remove(name)),
    },
    eventRecorder: { event: (_service, type, reason) => events.push(`${type} ${reason}`) },
    ...options,
  });
  return { store, events, reconciler };
}

it('plans alike from Dates and from strings', () => {
  const revived = (value: Json) =>
    JSON.parse(JSON.stringify(value), (key, part) => (key.endsWith('Time') ? new Date(part) : part));
  const plan = planEndpointSlices(basics, service(), pods, [], '2025-01-01T01:00:00.5+01:00');
  expect(plan.writes).toMatchObject([{ verb: 'create', after: { endpoints: [{ zone: 'a' }, { zone: 'b' }] } }]);
  expect(Object.values(plan.writes[0]!.after!.metadata.annotations!)).toEqual(['2025-01-01T00:00:00Z']);
  expect(planEndpointSlices(basics, service(), revived(pods), [], new Date(Date.UTC(2025, 0)))).toEqual(plan);
});

it.each([
  { labels: { 'endpointslice.kubernetes.io/managed-by': 'other' } },
  { labels: { 'kubernetes.io/service-name': 'other' } },
  { namespace: 'other' },
  { deletionTimestamp: new Date(0) },
])('ignores a slice with %o', ({ labels, ...more }) => {
  const slice = planEndpointSlices(basics, service(), pods, []).writes[0]!.after!;
  const metadata = { ...slice.metadata, name: 'x', labels: { ...slice.metadata.labels, ...labels }, ...more };
  expect(planEndpointSlices(basics, service(), [], [{ ...slice, metadata }]).writes).toMatchObject([
    { verb: 'create' },
  ]);
});

it('gives hints only where an option allows them', () => {
  const topologyCache = new TopologyCache();
  expect([topologyCache.setNodes(nodes), topologyCache.setNodes(nodes.toReversed())]).toEqual([true, false]);
  const hinted = (options: object, settings: ServiceOptions) =>
    'hints' in
    planEndpointSlices({ ...basics, ...options }, service(settings), pods, []).writes[0]!.after!.endpoints[0]!;
  const [auto, close] = [{ annotations: AUTO }, { trafficDistribution: 'PreferClose' }];
  expect([hinted({}, auto), hinted({ topologyCache }, auto)]).toEqual([false, true]);
  expect([hinted({}, close), hinted({ trafficDistribution: true }, close)]).toEqual([false, true]);
});

it('tells of hints when they come and go, and not in between', async () => {
  const topologyCache = new TopologyCache();
  topologyCache.setNodes(nodes);
  const { reconciler, store, events } = setUp({ topologyCache });
  for (const annotations of [AUTO, AUTO, {}, {}]) await reconciler.reconcile(service({ annotations }), pods, store.all);
  expect(events).toEqual(['Normal TopologyAwareHintsEnabled', 'Warning TopologyAwareHintsDisabled']);
});

it('publishes the other Pods, and asks for a retry for a missing Node but not for a bad address', async () => {
  const { reconciler, store, events } = setUp();
  const homeless = aPod('web-8', { node: 'gone' });
  await expect(reconciler.reconcile(service(), [...pods, homeless], [])).rejects.toThrow(/web-8 is on Node gone/);
  expect(store.all).toMatchObject([{ endpoints: { length: 2 } }]);
  await reconciler.reconcile(service(), [...pods, aPod('web-9', { node: 'a', ip: '127.0.0.1' })], store.all);
  expect(events).toEqual(Array(2).fill('Warning FailedToUpdateEndpointSlices'));
});

it.each([
  [{ code: 500, body: '{"message":"etcd is away"}' }, 'etcd is away (500', ['IPv6']],
  [{ code: 502, body: '<html>' }, '<html> (502', ['IPv6']],
  [{ code: 429, body: { message: 'slow down' } }, 'slow down (429', []],
  [Object.assign(new Error('reset'), { code: 'ECONNRESET' }), 'reset', []],
])('reports %o, and goes on with the other family only if that is of use', async (failure, text, written) => {
  const { reconciler, store } = setUp({}, [failure]);
  const error = await reconciler.reconcile(service({ ipFamilies: ['IPv4', 'IPv6'] }), pods, []).catch((e) => e);
  expect(error.message).toContain(`Service default/web: cannot create EndpointSlice default/web-: ${text}`);
  expect([error.errors[0].cause, store.all.map(({ addressType }) => addressType)]).toEqual([failure, written]);
});

it('takes a slice that is already gone for deleted', async () => {
  const failures: unknown[] = [];
  const { reconciler, store } = setUp({ maxEndpointsPerSlice: 1 }, failures);
  await reconciler.reconcile(service(), pods, []);
  failures.push({ code: 404 });
  await reconciler.reconcile(service(), pods.slice(1), store.all);
  expect(failures).toEqual([]);
});

it('counts both families in its gauges until the Service is deleted', async () => {
  const { reconciler } = setUp();
  await reconciler.reconcile(service({ ipFamilies: ['IPv4', 'IPv6'] }), pods, []);
  expect(reconciler.gauges).toEqual({ endpointsDesired: 4, numEndpointSlices: 2, desiredEndpointSlices: 2 });
  reconciler.deleteService('default', 'web');
  expect(Object.values(reconciler.gauges)).toEqual([0, 0, 0]);
});

it('knows its slices and their Service by the labels', async () => {
  const { reconciler, store } = setUp();
  await reconciler.reconcile(service(), [], []);
  const ours = store.all[0]!;
  expect([reconciler.getControllerName(), serviceControllerKey(ours)]).toEqual(['test', 'default/web']);
  expect([ours, {}].map((slice) => reconciler.managedByController(slice))).toEqual([true, false]);
  expect([ours, {}].map((slice) => reconciler.managedByChanged(ours, slice))).toEqual([false, true]);
});

it.each<[string, () => unknown]>([
  ['maxEndpointsPerSlice must be', () => setUp({ maxEndpointsPerSlice: 0 })],
  ['from 1 to 1000, not 1001', () => setUp({ maxEndpointsPerSlice: 1001 })],
  ['controllerName must be', () => setUp({ controllerName: '' })],
  ['not "example.com/x"', () => setUp({ controllerName: 'example.com/x' })],
  ['default/web lacks metadata.uid', () => planEndpointSlices(basics, aService('web'), [], [])],
  ['triggerTime must be', () => planEndpointSlices(basics, service(), [], [], 'soon')],
  [
    'Pod default/web-0: spec must be an object',
    () => planEndpointSlices(basics, service(), [{ ...pods[0], spec: 1 } as Json], []),
  ],
  ['needs an EndpointSlice', () => serviceControllerKey(null)],
  ['EndpointSlice n/x lacks the label', () => serviceControllerKey({ metadata: { namespace: 'n', name: 'x' } })],
])('refuses bad input: %s', (message, act) => {
  expect(act).toThrow(expect.objectContaining({ name: 'InputError', message: expect.stringContaining(message) }));
});
