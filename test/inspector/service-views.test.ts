import { expect, test } from 'vitest';
import { endpointsType } from '../../actors/endpoints/index.ts';
import { endpointSliceType } from '../../actors/endpointslice/index.ts';
import { mirroringType } from '../../actors/mirroring/index.ts';
import { defineActor, serviceKind, TerminalError } from '../../src/index.ts';
import { PULSE } from '../../src/inspector/history/pulse.ts';
import { roundsOf } from '../../src/inspector/history/rounds-of.ts';
import { placeOf } from '../../src/inspector/page/place.ts';
import { isStale, verdictOf } from '../../src/inspector/page/verdict.ts';
import { DIAGNOSED, NEWLY_EMPTY_MS } from '../../src/inspector/views/front-view.ts';
import { aNode, anEndpoints, aPod, aService } from '../../src/sim/builders.ts';
import { gate, refusing } from '../define/rig.ts';
import { failingPod } from '../observe/outages/failing-pod.ts';
import { standIn } from '../observe/outages/stand-in.ts';
import { inspected } from './rig.ts';

const WEB = { view: 'service', key: 'default/web' };

/** Each Service has this many ready Pods. */
async function shop(sizes: Record<string, number>, ...options: Parameters<typeof inspected>) {
  const rig = inspected(...options);
  const apply = async (...objects) => {
    for (const object of objects) rig.cluster.apply(object);
    await rig.bed.clock.advance(3000);
  };
  const pods = Object.entries(sizes).flatMap(([name, size]) =>
    Array.from({ length: size }, (_, n) => aPod(`${name}-${n}`)),
  );
  await apply(...Object.keys(sizes).map((name) => aService(name)), ...pods);
  const verdict = async () => {
    const { body, shell } = await rig.feed()();
    return verdictOf(body, shell).join(': ');
  };
  const rounds = async () => {
    const { body, chart } = await rig.feed(WEB)();
    return roundsOf(body.actor.timeline, chart, body.actor.state);
  };
  return { ...rig, apply, verdict, rounds };
}

const linesOf = ({ groups }) =>
  groups.map(({ shared, services }) => [
    shared,
    ...services.map((it) => `${it.key.slice(8)} ${it.standing} ${it.ready}/${it.total}`),
  ]);

test.each(['replace', 'shadow'] as const)(
  'in %s mode, the front page has the worst first, and a shared cause once',
  async (mode) => {
    const { bed, cluster, apply, view, verdict } = await shop(
      { api: 2, db: 2, fine: 1, gone: 1, web: 1, idle: 0 },
      undefined,
      { mode },
    );
    const far = (name: string, ready: boolean) => aPod(name, { node: 'node-2', ready });
    await apply(aNode('node-2', { zone: 'b' }), far('api-2', true), far('db-2', true), far('db-3', true));
    expect(await verdict()).toBe('good: 5 Services are serving, and none is down');

    cluster.delete('Pod', 'default', 'gone-0', { gracePeriodSeconds: 0 });
    await apply(
      aNode('node-2', { zone: 'b', ready: false }),
      ...['api-2', 'db-2', 'db-3'].map((name) => far(name, false)),
    );
    await apply(failingPod('web-0', 'oom'), aService('new'), failingPod('new-0', 'unschedulable'));
    const front = await view();
    expect(await verdict()).toBe('bad: 1 Service is down');
    expect(linesOf(front)).toEqual([
      [undefined, 'web down 0/1'],
      ['zone b is down', 'db degraded 2/4', 'api degraded 2/3'],
      [undefined, 'new starting 0/1', 'gone empty 0/0'],
    ]);
    expect(front.groups[0].services[0]).toMatchObject({
      since: bed.clock.now() - 3000,
      cause: { reason: 'OOMKilled' },
    });
    expect(front.outages).toMatchObject([{ service: 'web' }]);
    await bed.clock.advance(NEWLY_EMPTY_MS);
    expect(linesOf(await view()).at(-1)).toEqual([undefined, 'new starting 0/1']);
  },
);

test('the front page is bounded, however many Services are down', async () => {
  const names = Array.from({ length: DIAGNOSED + 10 }, (_, n) => `s${n}`);
  const { apply, view } = await shop(Object.fromEntries(names.map((name) => [name, 1])));
  await apply(aNode('node-1', { ready: false }), ...names.map((name) => aPod(`${name}-0`, { ready: false })));
  const front = await view();
  expect(front).toMatchObject({ counts: { down: names.length }, unlisted: 10, outageCount: names.length });
  expect(front.groups).toMatchObject([
    { shared: 'Node node-1 is not ready', size: DIAGNOSED, services: { length: 12 } },
  ]);
  expect(JSON.stringify(front).length).toBeLessThan(40_000);
});

test('actors that crash, are blocked or drift are listed with why, and counted for their type', async () => {
  const desired = ({ name }) => {
    throw name === 'db' ? new TerminalError('Bad', 'no such plan') : new Error('boom');
  };
  const faulty = defineActor({ name: 'faulty', subject: serviceKind, desired });
  const { bed, view, verdict } = await shop({ db: 0, web: 1 }, [endpointSliceType(), faulty], { mode: 'alongside' });
  await bed.clock.advance(40_000);
  expect((await view()).troubled).toMatchObject([
    { type: 'faulty', key: 'default/web', trouble: 'crashing', why: 'boom' },
    { type: 'faulty', key: 'default/db', trouble: 'blocked', why: 'no such plan' },
    { type: 'endpointslice', trouble: 'drifting' },
    { type: 'endpointslice', trouble: 'drifting', why: expect.stringContaining('not published') },
  ]);
  expect(await verdict()).toBe('bad: No Service is down, but 4 actors are in trouble');
  expect((await view({ type: 'faulty' })).type.troubles).toMatchObject({ crashing: 1, blocked: 1 });
});

test('a broken watch is in every frame and in the verdict, and the timeline has its gap and its end', async () => {
  let broken = false;
  const intercept = refusing(({ path }) => broken && path.includes('/pods') && 500);
  const { bed, cluster, feed, verdict, rounds } = await shop({ web: 1 }, undefined, { intercept });
  broken = true;
  cluster.breakWatches();
  const since = bed.clock.now();
  await bed.clock.advance(11_000);
  for (const query of [{}, WEB, { type: 'endpointslice' }, { view: 'overview' }]) {
    expect((await feed(query)()).shell.broken).toMatchObject([
      { kinds: ['Pod'], since, error: expect.stringContaining('500') },
    ]);
  }
  expect(await verdict()).toBe('warn: troupe cannot tell how the Services stand');
  broken = false;
  await bed.clock.advance(30_000);
  expect((await feed()()).shell.broken).toEqual([]);
  expect((await rounds()).slice(-2)).toMatchObject([
    { at: since, cause: [expect.stringMatching(/^the watch of .*Pod.* broke$/)] },
    { cause: [expect.stringMatching(/is back$/)], notes: [{ lastedMs: expect.toSatisfy((ms) => ms >= 11_000) }] },
  ]);
});

test('a server that goes silent is a gap within seconds, and a quiet one is asked only while somebody looks', async () => {
  let [silence, asked] = [undefined as ReturnType<typeof gate> | undefined, 0];
  const intercept = (transport) => ({
    close: () => transport.close(),
    send: async (request) => {
      if (request.path === '/apis/discovery.k8s.io/v1') asked++;
      await silence?.passed;
      return transport.send(request);
    },
  });
  const { bed, feed, rounds } = await shop({ web: 1 }, undefined, { intercept });
  const look = async (ms: number) => {
    const seen: object[] = [];
    for (let left = ms; left > 0; left -= 500) {
      seen.push(...(await feed()()).shell.broken);
      await bed.clock.advance(500);
    }
    return seen;
  };
  await bed.clock.advance(10_000);
  expect(asked).toBe(0);
  expect([await look(5 * PULSE.quietMs), asked]).toEqual([[], 5]);
  silence = gate();
  const seen = await look(PULSE.quietMs + PULSE.patienceMs);
  expect(seen.at(-1)).toMatchObject({
    kinds: expect.arrayContaining(['Pod']),
    error: 'the API server does not answer',
  });
  silence.open();
  await bed.clock.advance(10);
  expect(await look(1000)).toEqual([]);
  expect((await rounds()).at(-1)).toMatchObject({ cause: [expect.stringMatching(/is back$/)] });
});

test('a namespace that cannot be read is named, and makes no other stale or hides its outages', async () => {
  const intercept = refusing(({ path }) => path.includes('/namespaces/shut/') && 403);
  const { apply, feed, view, verdict } = await shop({ web: 1 }, undefined, {
    intercept,
    namespaces: ['default', 'shut'],
  });
  const { shell } = await feed()();
  expect([undefined, 'default/web', 'shut/web'].map((key) => isStale(shell, key))).toEqual([false, false, true]);
  expect(await verdict()).toBe('warn: troupe cannot tell how the Services in shut stand');
  expect((await view({ ...WEB, key: 'shut/web' })).message).toContain('not been able to list the Services of shut');
  await apply(failingPod('web-0', 'oom'));
  expect([await verdict(), (await view()).outageCount]).toEqual(['bad: 1 Service is down', 1]);
});

test("the path calls no endpoint a Pod that is not one, such as a fallback's", async () => {
  const { apply, view } = await shop({ web: 1 });
  const title = async () => (await view(WEB)).path.stages.at(-1).title;
  expect(await title()).toBe('Pods');
  await apply({
    apiVersion: 'discovery.k8s.io/v1',
    kind: 'EndpointSlice',
    metadata: { name: 'spare', namespace: 'default', labels: { 'kubernetes.io/service-name': 'web' } },
    addressType: 'IPv4',
    endpoints: [{ addresses: ['192.0.2.1'] }],
  });
  expect(await title()).toBe('Endpoints');
});

test("each round of a Service's timeline has its own plan and writes, and the state that it left", async () => {
  const { apply, rounds } = await shop({ web: 2 });
  await apply(failingPod('web-0', 'oom'));
  await apply(aPod('web-1', { ready: false }));
  await apply(aPod('web-1'));
  const told = (await rounds())
    .slice(-3)
    .map(({ cause, state, notes }) => [...cause, state, notes.map(({ type }) => type).join()]);
  expect(told).toEqual([
    ['pods changed: web-0', 'traffic.degraded,source.selecting,sync.idle', 'plan,write'],
    ['pods changed: web-1', 'traffic.down,source.selecting,sync.idle', 'plan,outage,write'],
    ['pods changed: web-1', 'traffic.degraded,source.selecting,sync.idle', 'plan,outage,write'],
  ]);
});

test('scaling to zero shows one recycled slice', async () => {
  const { bed, cluster, rounds } = await shop({ web: 1 });
  const { name } = cluster.list('EndpointSlice')[0].metadata;
  cluster.delete('Pod', 'default', 'web-0', { gracePeriodSeconds: 0 });
  await bed.settle();
  expect((await rounds()).at(-1)!.notes).toMatchObject([
    { diff: expect.stringMatching(new RegExp(`^recycle EndpointSlice ${name} \\(one update.*\\n- web-0 [^\\n]+$`)) },
    { request: `update EndpointSlice ${name}` },
  ]);
});

test("a Service's page shows the actor that matters, or the one asked for, and every one explains its Pods", async () => {
  const { apply, view } = await shop({ web: 2 }, [endpointsType(), endpointSliceType(), mirroringType()]);
  await apply(failingPod('web-0', 'oom'));
  const page = await view(WEB);
  expect(page).toMatchObject({
    summary: { standing: 'degraded', ready: 1, total: 2 },
    actor: { type: 'endpointslice' },
  });
  const [
    ,
    ,
    {
      stops: [slice],
    },
    pods,
  ] = page.path.stages;
  expect(pods.stops).toMatchObject([
    { name: 'container app was OOMKilled', lines: ['web-0'], from: [slice.id] },
    { name: 'Ready', lines: ['web-1'], from: [slice.id] },
  ]);
  expect((await view({ ...WEB, type: 'endpoints' })).actor).toMatchObject({
    type: 'endpoints',
    endpoints: { ready: 1, total: 2 },
    explanation: { rows: [{ name: 'web-0', message: expect.stringContaining('OOMKilled') }, { name: 'web-1' }] },
  });
  expect((await view({ ...WEB, type: 'other' })).notice).toContain('no such actor');
  expect((await view({ ...WEB, key: 'web' })).message).toContain('NAMESPACE/NAME');
});

test('a covered outage is one, but no cause for red', async () => {
  const { apply, view, verdict } = await shop({ web: 1 }, [endpointSliceType(), standIn]);
  await apply(failingPod('web-0', 'oom'), aService('web', { labels: { cover: 'on' } }));
  expect(await verdict()).toBe('warn: 1 Service is down, and covered');
  expect(await view(WEB)).toMatchObject({
    summary: { standing: 'covered' },
    outages: [{ covered: true }],
    actors: { length: 2 },
  });
});

test("a Service's page says what it may not read, and reads again only after a while", async () => {
  let asked = 0;
  const intercept = refusing(({ path }) => path.includes('/ingresses') && ++asked && 403);
  const { bed, feed } = await shop({ web: 1 }, undefined, { intercept });
  const next = feed(WEB);
  for (let second = 0; second < 20; second++) {
    await next();
    await bed.clock.advance(1000);
  }
  const { stages, findings } = (await next()).body.path;
  expect([asked, stages[0].stops[0].name]).toEqual([1, 'Unknown']);
  expect(findings).toMatchObject([{ severity: 'info', message: expect.stringContaining('cannot list ingresses') }]);
});

test('a healthy mirror has nothing to warn of', async () => {
  const { apply, view } = await shop({}, [mirroringType()]);
  const subsets = [{ addresses: [{ ip: '192.0.2.1' }], ports: [{ name: 'http', port: 80 }] }];
  await apply(aService('web', { selector: null }), anEndpoints('web', { subsets }));
  const { summary, path } = await view(WEB);
  expect([summary.standing, ...new Set(path.findings.map(({ severity }) => severity))]).toEqual(['serving', 'info']);
});

test('a fleet sorts and filters by ready endpoints, and says what it ignores', async () => {
  const { apply, view } = await shop({ a: 1, b: 0, c: 2, d: 1 });
  await apply(aPod('c-0', { ready: false }), aPod('d-0', { ready: false }));
  const names = async (query) =>
    (await view({ type: 'endpointslice', ...query })).rows.map(({ key }) => key.at(-1)).join('');
  expect(
    await Promise.all([{ sort: 'ready' }, { ready: 'none' }, { ready: 'some' }, { ready: 'all' }].map(names)),
  ).toEqual(['dcba', 'bd', 'c', 'a']);
  expect(await view({ type: 'endpointslice', state: 'x', sort: 'y', ready: 'z' })).toMatchObject({
    matching: 4,
    notices: [/state=x: .*no such state/, /sort=y: choose from/, /ready=z: choose from/].map((it) =>
      expect.stringMatching(it),
    ),
  });
});

test('one search finds Services, actors and fleets across types, the exact name first', async () => {
  const { views } = await shop({ 'my-web': 0, web: 1 }, [endpointSliceType(), endpointsType()]);
  const found = (text: string) => views.search(text).hits.map((hit) => Object.values(hit).join(' '));
  expect(found('WEB').slice(0, 4)).toEqual([
    'default/web serving',
    'endpointslice default/web',
    'endpoints default/web',
    'default/my-web empty',
  ]);
  expect([found('slice my'), found('slice'), found('.*')]).toEqual([
    ['endpointslice default/my-web'],
    ['endpointslice'],
    [],
  ]);
});

test.each([
  ['', {}],
  ['#/', {}],
  ['#/fleet/a?state=b&sort=c', { type: 'a', state: 'b', sort: 'c' }],
  ['#/actor/a/b/c', { type: 'a', key: 'b/c' }],
  ['#/service/b/c/?type=a', { view: 'service', type: 'a', key: 'b/c' }],
  ...['#/fleets', '#/fleet', '#/fleet/a/b', '#/actor/a', '#/service', '#/fleet/%zz'].map((hash) => [
    hash,
    { view: 'unknown' },
  ]),
] as [string, object][])('the address %j means %j', (hash, place) => {
  expect(placeOf(hash)).toEqual(place);
});
