import { expect, test } from 'vitest';
import { endpointSliceType } from '../../../actors/endpointslice/index.ts';
import { mirroringType } from '../../../actors/mirroring/index.ts';
import { selectorType } from '../../../actors/selector/index.ts';
import { createLog } from '../../../src/observe/log/create-log.ts';
import { logListeners } from '../../../src/observe/log/log-listeners.ts';
import { runtimeMetrics } from '../../../src/observe/metrics/runtime-metrics.ts';
import { KEPT_OUTAGES, REFILL_MS, START_MS } from '../../../src/observe/outages/outage-record.ts';
import { aNode, anEndpoints, aPod, aService } from '../../../src/sim/builders.ts';
import type { TestBed } from '../../../src/sim/test-bed.ts';
import { CHECKED, startCatalog } from '../../actors/catalog/rig.ts';
import { Metrics } from '../../cluster/harness/metrics.ts';
import { refusing, start } from '../../define/rig.ts';
import { failingPod } from './failing-pod.ts';
import { standIn } from './stand-in.ts';

/** The log's lines about Services, and the metrics, of the bed's present runtime. */
function observe({ runtime }: TestBed) {
  const lines: any[] = [];
  const log = createLog(
    { level: 'info', format: 'json' },
    { isTerminal: false, write: (line) => lines.push(JSON.parse(line)) },
  );
  const { registry, listeners } = runtimeMetrics(runtime);
  for (const [name, listener] of [logListeners(log, runtime), listeners].flatMap(Object.entries))
    runtime.bus.on(name as never, listener as never);
  const told = () => lines.filter(({ service }) => service);
  return { told, said: () => told().map(({ msg }) => msg), metrics: async () => new Metrics(await registry.metrics()) };
}

async function serving(options = {}, more = []) {
  const rig = start([endpointSliceType(), mirroringType(), selectorType(), ...more], options);
  const seen = observe(rig.bed);
  const apply = async (...objects) => {
    for (const object of objects) rig.cluster.apply(object);
    await rig.bed.clock.advance(10);
  };
  await apply(aNode('node-1', { zone: 'a' }), aService('web'), aPod('web-1'));
  const remove = async (kind: string, name: string, gracePeriodSeconds = 0) => {
    rig.cluster.delete(kind, 'default', name, { gracePeriodSeconds });
    await rig.bed.clock.advance(10);
  };
  return { ...rig, ...seen, apply, remove };
}

const gauge = (metrics: Metrics, name = 'troupe_service_down') =>
  metrics.samples.filter((sample) => sample.name === name).map(({ labels, value }) => ({ ...labels, value }));

test.each(['replace', 'shadow'])(
  'in %s mode, an outage has its cause, its length and a series while it lasts',
  async (mode) => {
    const { bed, apply, told, metrics } = await serving({ mode });
    await apply(failingPod('web-1', 'oom'));
    expect(gauge(await metrics())).toEqual([{ namespace: 'default', service: 'web', value: 1 }]);
    await bed.clock.advance(41_990);
    await apply(aPod('web-1'));
    const cause = {
      namespace: 'default',
      service: 'web',
      reason: 'OOMKilled',
      cause: 'container app was OOMKilled (Pod web-1)',
    };
    expect(told()).toMatchObject([
      { level: 'warn', msg: 'service down', ...cause },
      { level: 'info', msg: 'service recovered', ...cause, downSeconds: 42 },
    ]);
    const after = await metrics();
    expect(gauge(after)).toEqual([]);
    expect(['outages_total', 'outage_duration_seconds_sum'].map((name) => after.sum(`troupe_service_${name}`))).toEqual(
      [1, 42],
    );
  },
);

test('a fault that shows only later becomes the cause, and then stays it', async () => {
  const { bed, apply, told } = await serving();
  for (const kind of ['oom-long-ago', 'crash', 'image']) {
    await apply(failingPod('web-1', kind));
    await bed.clock.advance(2000);
  }
  expect(told().map(({ msg, reason }) => `${msg}: ${reason}`)).toEqual([
    'service down: ReadinessProbe',
    'service still down: Crashed',
  ]);
});

test('selector and mirrored Services have outages too', async () => {
  const { apply, told } = await serving();
  const listed = (list: string) =>
    anEndpoints('vm', { subsets: [{ [list]: [{ ip: '192.0.2.1' }], ports: [{ name: 'http', port: 80 }] }] });
  const annotations = { 'kube-troupe.dev/selector': 'app in (api)' };
  await apply(
    aService('any', { selector: null, annotations }),
    aPod('api-1'),
    aService('vm', { selector: null }),
    listed('addresses'),
  );
  await apply(failingPod('api-1', 'config'));
  await apply(listed('notReadyAddresses'));
  expect(told()).toMatchObject([
    { service: 'any', reason: 'ConfigMissing' },
    { service: 'vm', cause: 'its addresses are listed as not ready' },
  ]);
});

test("a catalog Service's outage names the check and its error", async () => {
  const { bed, service, workload, network } = startCatalog();
  const { told } = observe(bed);
  service({ whenAllProbesFail: 'Withdraw' });
  workload('db-1', '192.0.2.1', CHECKED);
  await bed.clock.advance(20_000);
  network.down.add('192.0.2.1');
  await bed.clock.advance(40_000);
  expect(told()).toMatchObject([
    { service: 'db', reason: 'Critical', cause: expect.stringMatching(/db-1.*5432 fails: ECONNREFUSED/) },
  ]);
});

test('a zone is the cause only if none of its Nodes is ready, and a missing port is one too', async () => {
  const { apply, told } = await serving();
  await apply(
    aNode('node-2', { zone: 'a' }),
    aNode('node-1', { zone: 'a', ready: false }),
    aPod('web-1', { ready: false }),
  );
  await apply(aPod('web-1'));
  await apply(aNode('node-2', { zone: 'a', ready: false }), aPod('web-1', { ready: false }));
  await apply(aNode('node-1'), aPod('web-1'));
  await apply(aService('web', { ports: [{ name: 'http', port: 80, targetPort: 'htpp' }] }));
  expect(told().flatMap(({ msg, cause }) => (msg === 'service down' ? cause : []))).toEqual([
    'Node node-1 is not ready (Pod web-1)',
    'zone a is down (Pod web-1)',
    'ready Pods have no port named htpp',
  ]);
});

test('scaling to zero and back, and a Service that has never served, are no outages', async () => {
  const { bed, apply, remove, said } = await serving();
  await remove('Pod', 'web-1', 30);
  await remove('Pod', 'web-1');
  await bed.clock.advance(REFILL_MS + 1000);
  await apply(failingPod('web-2', 'unschedulable'), aService('new'), failingPod('new-1', 'image'));
  await bed.clock.advance(START_MS / 2);
  await apply(aPod('web-3'));
  await bed.clock.advance(START_MS);
  expect(said()).toEqual([]);
});

test.each([
  ['fails', 'image', 2000],
  ['outlasts its deadline', 'init-slow', START_MS + 2000],
])('a restart from zero that %s is an outage, from when it began', async (_, kind, ms) => {
  const { bed, apply, remove, said } = await serving();
  await remove('Pod', 'web-1');
  await bed.clock.advance(REFILL_MS + 1000);
  const since = bed.clock.now();
  await apply(failingPod('web-2', 'init-slow'));
  expect(said()).toEqual([]);
  await apply({ ...failingPod('web-2', 'init-slow'), status: failingPod('web-2', kind).status });
  await bed.clock.advance(ms);
  expect([said(), bed.runtime.outages.services.get('default/web')?.outage?.since]).toEqual([['service down'], since]);
});

test("a Pod on a Node that a broken watch has yet to show is no outage, and a real one is told at the gap's end", async () => {
  let broken = false;
  const intercept = refusing(({ path }) => broken && path.includes('/nodes') && 500);
  const { bed, cluster, apply, remove, told } = await serving({ intercept });
  await apply(aService('db'), aPod('db-1'));
  broken = true;
  cluster.breakWatches();
  await bed.clock.advance(5000);
  await apply(aNode('node-2'), aPod('web-2', { node: 'node-2' }), failingPod('db-1', 'oom'));
  await remove('Pod', 'web-1');
  await bed.clock.advance(60_000);
  expect([bed.runtime.outages.services.get('default/web')?.traffic, told()]).toEqual(['down', []]);
  broken = false;
  await bed.clock.advance(30_000);
  expect(told()).toMatchObject([{ msg: 'service down', service: 'db' }]);
});

test('an outage outlasts a crash of its actor and a restart of troupe, and neither ends it', async () => {
  const { bed, apply, actor, said } = await serving();
  const since = Math.floor(bed.clock.now() / 1000) * 1000;
  const annotations = { 'kube-troupe.dev/selector': 'app=web' };
  await apply(failingPod('web-1', 'oom', since), aService('any', { selector: null, annotations }));
  await apply(aService('new'), failingPod('new-1', 'init-slow', since));
  actor('web').fail(new Error('boom'));
  await bed.clock.advance(60_000);
  await bed.restart();
  const next = observe(bed);
  await bed.settle();
  expect(said()).toEqual(['service down']);
  expect(
    next
      .told()
      .map(({ service }) => service)
      .sort((a, b) => a.localeCompare(b)),
  ).toEqual(['any', 'web']);
  expect(bed.runtime.outages.services.get('default/web')?.outage?.since).toBe(since);
});

test('an outage is one while its Pods are replaced, or cannot leave a lost Node', async () => {
  const { bed, apply, remove, told } = await serving();
  await apply(failingPod('web-1', 'oom'));
  await remove('Pod', 'web-1');
  await apply(failingPod('web-2', 'init-slow'), aNode('node-1', { ready: false }));
  await remove('Pod', 'web-2', 30);
  await bed.clock.advance(59_960);
  expect(bed.runtime.outages.services.get('default/web')?.traffic).toBe('empty');
  await apply(aNode('node-1'), aPod('web-3'));
  expect(told()).toMatchObject([{ msg: 'service down' }, { msg: 'service recovered', downSeconds: 60 }]);
});

test.each([
  ['at once', 0],
  ['once it has drained', 30_000],
])('the only Pod, evicted and made again %s, is an outage from its eviction', async (_, drainMs) => {
  const { bed, apply, remove, told } = await serving();
  await remove('Pod', 'web-1', 30);
  await bed.clock.advance(drainMs);
  if (drainMs > 0) await remove('Pod', 'web-1');
  await apply({ ...failingPod('web-2', 'unschedulable'), status: { phase: 'Pending' } });
  await apply(failingPod('web-2', 'unschedulable'));
  await bed.clock.advance(20_000);
  await apply(aPod('web-3'));
  expect(told()).toMatchObject([
    { msg: 'service down', cause: 'its last ready Pod was removed; it is not scheduled yet (Pod web-2)' },
    { msg: 'service still down', cause: expect.stringContaining('3 Insufficient cpu') },
    { msg: 'service recovered', downSeconds: expect.closeTo(20 + drainMs / 1000, 0) },
  ]);
});

test.each([
  ['nothing takes their place', []],
  ['their replacements find no room', [failingPod('web-2', 'unschedulable')]],
])('a restart of troupe finds the outage of Pods held by a lost Node, when %s', async (_, replacements) => {
  const { bed, apply, remove } = await serving();
  await apply(aNode('node-1', { ready: false }), aPod('web-1', { ready: false }));
  await remove('Pod', 'web-1', 30);
  await apply(...replacements);
  await bed.restart();
  const { said } = observe(bed);
  await bed.clock.advance(1000);
  expect(said()).toEqual(['service down']);
  await bed.clock.advance(2 * START_MS);
  await apply(aNode('node-1'), aPod('web-3'));
  expect(said()).toEqual(['service down', 'service recovered']);
});

test('an outage follows its cover while Pods drain, and a Pod that never goes does not hold it for ever', async () => {
  const { bed, apply, remove, said, metrics } = await serving({}, [standIn]);
  await apply(failingPod('web-1', 'oom'));
  await remove('Pod', 'web-1', 30);
  await apply(aService('web', { labels: { cover: 'on' } }));
  await bed.clock.advance(30_000);
  expect(said()).toEqual(['service down', 'service covered']);
  await bed.clock.advance(START_MS);
  expect([said().at(-1), gauge(await metrics())]).toEqual(['service emptied', []]);
});

test('a Service that is deleted while down ends its outage, and one made in its name has yet to start', async () => {
  const { bed, apply, remove, said, metrics } = await serving();
  await apply(failingPod('web-1', 'oom'));
  await remove('Service', 'web');
  expect([said(), gauge(await metrics())]).toEqual([['service down', 'service deleted'], []]);
  await apply(aService('web'));
  await bed.clock.advance(2 * START_MS);
  expect(said()).toHaveLength(2);
});

test('an outage also ends when its Service is emptied or deleted, and few are kept', async () => {
  const { bed, apply, remove, said, metrics } = await serving();
  await apply(failingPod('web-1', 'oom'));
  await remove('Pod', 'web-1');
  await bed.clock.advance(REFILL_MS + 1000);
  for (let n = 0; n <= KEPT_OUTAGES; n++) {
    await apply(aPod('web-1'));
    await apply(failingPod('web-1', 'oom'));
    await bed.clock.advance(1000);
  }
  await remove('Service', 'web');
  await bed.settle();
  expect([said()[1], said().at(-1)]).toEqual(['service emptied', 'service deleted']);
  const { ended, services, notServing } = bed.runtime.outages;
  expect([ended.length, services.size + notServing.size, gauge(await metrics())]).toEqual([KEPT_OUTAGES, 0, []]);
});

test("an outage is covered while any actor with the Service's key is in a state tagged so", async () => {
  const { apply, told, metrics } = await serving({}, [standIn]);
  await apply(failingPod('web-1', 'oom'));
  for (const cover of ['on', 'off', 'on']) await apply(aService('web', { labels: { cover } }));
  expect(gauge(await metrics(), 'troupe_service_covered')).toMatchObject([{ service: 'web', value: 1 }]);
  await apply(aPod('web-1'));
  expect(told().map(({ msg, covered = false }) => [msg, covered])).toEqual([
    ['service down', false],
    ['service covered', true],
    ['service no longer covered', false],
    ['service covered', true],
    ['service recovered', true],
  ]);
  expect(gauge(await metrics(), 'troupe_service_covered')).toEqual([]);
});
