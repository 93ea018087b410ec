import { expect, test } from 'vitest';
import { endpointsType } from '../../actors/endpoints/index.ts';
import { endpointSliceType } from '../../actors/endpointslice/index.ts';
import leader from '../../actors/examples/leader.ts';
import { children, defineActor, defineKind, serviceKind } from '../../src/index.ts';
import { roundsOf } from '../../src/inspector/history/rounds-of.ts';
import { aNode, aPod, aService } from '../../src/sim/builders.ts';
import { inspected } from './rig.ts';

const WEB = { type: 'endpointslice', key: 'default/web' };
const inSync = (state: string) => `traffic.serving,source.selecting,sync.${state}`;

async function web(...options: Parameters<typeof inspected>) {
  const rig = inspected(...options);
  rig.cluster.create(aService('web'));
  for (const n of [1, 2, 3]) rig.cluster.create(aPod(`web-${n}`, { ip: `10.0.0.${n}` }));
  await rig.bed.settle();
  const rounds = async (actor = WEB) => {
    const { body, chart } = await rig.feed(actor)();
    return roundsOf(body.timeline, chart);
  };
  return { ...rig, rounds, actor: rig.bed.runtime.pools.get(WEB.type)!.actors.get(WEB.key)! };
}

test('a round tells the cause, the transitions, the planned diff and the result', async () => {
  const { bed, cluster, rounds } = await web([endpointSliceType(), endpointsType()]);
  cluster.apply(aPod('web-2', { ip: '10.0.0.2', ready: false }));
  await bed.settle();
  const { name } = cluster.list('EndpointSlice')[0].metadata;
  const round = (await rounds()).at(-1)!;
  expect(round).toMatchObject({
    cause: ['pods changed: web-2'],
    notes: [
      { type: 'plan', diff: `update EndpointSlice ${name}\n~ web-2 10.0.0.2: ready → not ready`, withheld: false },
      { type: 'write', request: `update EndpointSlice ${name}`, error: undefined },
    ],
  });
  expect(round.paths.map((path) => path.join(' '))).toEqual([
    'traffic.serving traffic.degraded',
    expect.stringMatching(/^sync.idle sync.syncing.planning sync.syncing.writing .*idle$/),
  ]);
  expect((await rounds({ ...WEB, type: 'endpoints' })).at(-1)!.notes[0]).toMatchObject({
    diff: 'update Endpoints web\n~ web-2 10.0.0.2: ready → not ready',
  });
});

test('a large plan is told in a few lines', async () => {
  const { bed, cluster, rounds } = await web([endpointSliceType({ maxEndpointsPerSlice: 10, batchPeriodMs: 1000 })]);
  for (let n = 4; n <= 100; n++) cluster.create(aPod(`web-${n}`, { ip: `10.0.0.${n}` }));
  await bed.settle();
  const { cause, notes } = (await rounds()).at(-1)!;
  const lines = notes.flatMap((note) => (note.type === 'plan' ? note.diff.split('\n') : []));
  expect(cause).toEqual(['pods changed: web-4, web-5 and 95 more']);
  expect([lines.length, lines[4], lines.at(-1)]).toEqual([26, '… and 7 more', 'and 5 more objects']);
});

test('an outside edit is named as the cause of its repair', async () => {
  const { bed, cluster, rounds } = await web();
  const [slice] = cluster.list<any>('EndpointSlice');
  cluster.update({ ...slice, endpoints: slice.endpoints.filter(({ targetRef }) => targetRef.name !== 'web-1') });
  await bed.settle();
  expect((await rounds()).at(-1)).toMatchObject({
    cause: ['its objects were changed by someone else'],
    notes: [
      { type: 'edit', diff: `someone edited EndpointSlice ${slice.metadata.name}\n- web-1 10.0.0.1: ready` },
      { diff: expect.stringContaining('\n+ web-1 10.0.0.1: ready') },
      { type: 'write' },
    ],
  });
});

/** Has the server refuse every write of `plural` with the message that `fault` gives, if it gives one. */
function refusing(plural: string, fault: () => string | undefined) {
  return (transport) => ({
    close: () => transport.close(),
    async send(request) {
      const message = request.method !== 'GET' && request.path.includes(`/${plural}`) && fault();
      if (!message) return transport.send(request);
      const body = Buffer.from(JSON.stringify({ kind: 'Status', code: 422, reason: 'Invalid', message }));
      return { status: 422, headers: { 'content-type': 'application/json' }, read: async (take) => take(body) };
    },
  });
}

test('a refused write shows its error and the next retry, and the actor counts as unsettled', async () => {
  let fault: string | undefined;
  const { bed, cluster, rounds, view } = await web(undefined, { intercept: refusing('endpointslices', () => fault) });
  fault = 'no room';
  cluster.delete('Pod', 'default', 'web-3', { gracePeriodSeconds: 0 });
  await bed.clock.advance(5000);
  expect(await view(WEB)).toMatchObject({ state: inSync('backingOff'), unsettledMs: 5000, writes: 1 });
  const { cause, notes } = (await rounds()).at(-1)!;
  expect(cause).toEqual(['after retryDelay']);
  expect(notes).toContainEqual(expect.objectContaining({ error: expect.stringMatching(/^422 Invalid: .*no room/) }));
  expect(notes.find(({ type }) => type === 'retry')).toMatchObject({
    reason: 'failed',
    inMs: expect.toSatisfy((ms) => ms > 1000),
  });
  fault = undefined;
  await bed.settle();
  expect(await view(WEB)).toMatchObject({ state: inSync('idle'), unsettledMs: undefined, writes: 2 });
});

test('a crash and the restart are rounds of their own', async () => {
  const { bed, actor, rounds, view } = await web();
  actor.fail(new Error('boom'));
  await bed.clock.flush();
  expect(await view(WEB)).toMatchObject({ state: inSync('crashed'), unsettledMs: 0 });
  await bed.settle();
  expect((await rounds()).slice(-2)).toMatchObject([
    { cause: ['it crashed'], notes: [{ reason: 'Crashed' }, { type: 'crash', error: 'boom' }] },
    { cause: ['the root restarted it'] },
  ]);
  const [crash, restart] = (await rounds()).slice(-2).map(({ paths }) => paths.at(-1)!.join(' '));
  expect(`${crash} | ${restart}`).toMatch(/^sync.idle .*sync.crashed \| sync.crashed sync.queued .*sync.idle$/);
});

test('a call that times out ends its round with the crash', async () => {
  const desired = ({ signal }) => new Promise<never>((_, reject) => signal.addEventListener('abort', reject));
  const { bed, cluster, feed } = inspected([defineActor({ name: 'slow', subject: serviceKind, owns: {}, desired })]);
  cluster.create(aService('web'));
  await bed.clock.advance(31_000);
  const { body, chart } = await feed({ ...WEB, type: 'slow' })();
  const rounds = roundsOf(body.timeline, chart);
  expect(rounds.map(({ cause }) => cause)).toEqual([['it started', 'it crashed'], ['the root restarted it']]);
  expect(rounds[0].paths[0].slice(-2)).toEqual(['sync.syncing.done', 'sync.crashed']);
});

test("a round of a user's machine has its steps beside those of sync", async () => {
  const { bed, cluster, feed } = inspected([leader]);
  const renewTime = new Date(bed.clock.now()).toISOString().replace('Z', '000Z');
  const spec = { holderIdentity: 'web-0', renewTime, leaseDurationSeconds: 60 };
  cluster.apply({ apiVersion: 'coordination.k8s.io/v1', kind: 'Lease', metadata: { name: 'lock' }, spec });
  cluster.create(aPod('web-0'));
  cluster.create(aService('web', { selector: null, annotations: { 'example.com/lease': 'lock' } }));
  await bed.clock.advance(70_000);
  const { body, chart } = await feed({ ...WEB, type: 'leader' })();
  expect(body.state).toBe('leader.vacant,sync.idle');
  expect(roundsOf(body.timeline, chart)).toMatchObject([
    { cause: ['it started'] },
    { cause: ['after expiry'], paths: { 0: ['leader.routing', 'leader.grace'] } },
    {
      cause: ['after grace'],
      paths: [['leader.grace', 'leader.vacant'], expect.arrayContaining(['sync.syncing.writing'])],
    },
  ]);
});

test('slices are counted by zone and condition, and the explanation starts with what takes no traffic', async () => {
  const { bed, cluster, view } = await web([endpointSliceType({ maxEndpointsPerSlice: 10 })]);
  cluster.create(aNode('node-2', { zone: 'zone-b' }));
  cluster.create(aPod('web-4', { node: 'node-2', ready: false }));
  cluster.delete('Pod', 'default', 'web-3', { gracePeriodSeconds: 30 });
  await bed.settle();
  const { owned, explanation } = await view(WEB);
  const { name, uid, generation, resourceVersion } = cluster.list('EndpointSlice')[0].metadata;
  const zones = [
    { name: 'zone-a', counts: { ready: 2, draining: 1 } },
    { name: 'zone-b', counts: { 'not ready': 1 } },
  ];
  const object = { name, uid, generation, resourceVersion, content: { about: 'IPv4 · http:8080', zones } };
  expect(owned).toEqual([{ kind: 'EndpointSlice', limit: 10, inDoubt: false, total: 1, objects: [object] }]);
  expect(explanation.rows.map(({ name, reason }) => `${name} ${reason}`)).toEqual([
    'web-3 Terminating',
    'web-4 NotReady',
    'web-1 Ready',
    'web-2 Ready',
  ]);
});

test("an open view's explanation follows the actor", async () => {
  const { bed, cluster, feed } = await web();
  const next = feed(WEB);
  await next();
  cluster.apply(aPod('web-2', { ip: '10.0.0.2', ready: false }));
  await bed.settle();
  expect((await next()).body.explanation.rows[0]).toMatchObject({ name: 'web-2', ready: false });
});

test('in shadow mode, plans are marked as withheld, and lasting ones show as drift', async () => {
  const { bed, view, rounds } = await web(undefined, { mode: 'shadow' });
  await bed.clock.advance(31_000);
  const { drift, differences, mayWrite } = await view(WEB);
  expect([drift > 0, differences.length, mayWrite]).toEqual([true, drift, false]);
  expect((await view({ view: 'overview' })).types[0]).toMatchObject({ writes: false, troubles: { drifting: 1 } });
  const notes = (await rounds()).flatMap((round) => round.notes);
  expect([notes[0], notes.at(-1)]).toMatchObject([
    { type: 'plan', withheld: true },
    { type: 'drift', healed: false },
  ]);
});

test('nothing is kept of an actor that has retired', async () => {
  const { bed, cluster, history, actor, view } = await web();
  cluster.delete('Service', 'default', 'web');
  await bed.settle();
  expect([history.timeline(actor.id), history.of(WEB.type).writes.size]).toEqual([[], 0]);
  expect(await view(WEB)).toMatchObject({ view: 'missing' });
});

test("a Secret's data shows nowhere, not even by way of an annotation or the server's error", async () => {
  const secretKind = defineKind<{ data?: Record<string, string> }>({
    apiVersion: 'v1',
    kind: 'Secret',
    plural: 'secrets',
  });
  const copier = defineActor({
    name: 'copier',
    subject: secretKind,
    filter: ({ metadata }) => metadata.name === 'source',
    owns: { copies: children(secretKind) },
    desired: ({ subject }) => ({ copies: [{ metadata: { name: 'copy' }, data: subject.data }] }),
  });
  let fault: string | undefined;
  const { bed, cluster, view } = inspected([copier], { intercept: refusing('secrets', () => fault) });
  const source = (value: string) => ({
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name: 'source', annotations: { applied: value } },
    data: { password: value },
  });
  cluster.create(source('SECRET01'));
  await bed.settle();
  fault = 'Invalid value: "SECRET02"';
  cluster.apply(source('SECRET02'));
  await bed.clock.advance(1000);
  const shown = JSON.stringify([
    await view(),
    await view({ view: 'overview' }),
    await view({ type: 'copier' }),
    await view({ type: 'copier', key: 'default/source' }),
  ]);
  expect(shown).toMatch(/update Secret copy\\n~ data.*422 Invalid/);
  expect(shown).not.toContain('SECRET0');
});
