import { expect, test } from 'vitest';
import { createMachine } from 'xstate';
import { defineActor, serviceKind } from '../../src/index.ts';
import { WINDOW } from '../../src/inspector/views/fleet-view.ts';
import { aPod, aService } from '../../src/sim/builders.ts';
import { inspected, playerType } from './rig.ts';

const type = 'endpointslice';

async function fleet(size: number) {
  const rig = inspected();
  for (let n = size - 1; n >= 0; n--) rig.cluster.create(aService(`s${String(n).padStart(3, '0')}`));
  await rig.bed.settle();
  const names = async (query) =>
    (await rig.view({ type, ...query })).rows.map(({ key }) => key.slice('default/'.length));
  const crash = (name: string) =>
    rig.bed.runtime.pools.get(type)!.actors.get(`default/${name}`)!.fail(new Error('boom'));
  return { ...rig, names, crash };
}

test('a frame holds one window of the list, wherever it is asked to start', async () => {
  const { view, names } = await fleet(250);
  expect(await view({ type })).toMatchObject({
    matching: 250,
    offset: 0,
    counts: { 'sync.idle': 250 },
    rows: { length: WINDOW },
  });
  expect((await names({ offset: '120' }))[0]).toBe('s120');
  for (const offset of ['9999', 'Infinity']) expect((await names({ offset })).at(-1)).toBe('s249');
  for (const offset of ['-5', 'x']) expect((await names({ offset, sort: 'constructor' }))[0]).toBe('s000');
  expect(await names({ q: ' S24' })).toHaveLength(10);
  expect(await names({ q: '.*' })).toEqual([]);
});

test('the list sorts by longest unsettled, restarts or writes, and filters by state', async () => {
  const { bed, cluster, view, names, crash } = await fleet(5);
  cluster.create(aPod('s002-a'));
  await bed.settle();
  crash('s004');
  await bed.clock.advance(10);
  crash('s001');
  await bed.clock.advance(10);
  expect(await names({})).toEqual(['s004', 's001', 's000', 's002', 's003']);
  expect(await names({ state: 'crashed', sort: 'name' })).toEqual(['s001', 's004']);
  expect(await view({ type })).toMatchObject({ counts: { 'sync.idle': 3, 'sync.crashed': 2 }, type: { unsettled: 2 } });
  await bed.settle();
  expect(await names({ sort: 'restarts' })).toEqual(['s001', 's004', 's000', 's002', 's003']);
  expect(await names({ sort: 'writes' })).toEqual(['s002', 's000', 's001', 's003', 's004']);
});

test('an open list follows actors that come and go, and each transition is counted under its id in the chart', async () => {
  const { bed, cluster, feed } = await fleet(2);
  const next = feed({ type });
  const { chart } = await next();
  cluster.delete('Service', 'default', 's000');
  cluster.create(aService('new'));
  await bed.settle();
  const { body, chart: again } = await next();
  expect([body.rows.map(({ key }) => key), again]).toEqual([['default/new', 'default/s001'], undefined]);
  const writing = chart.transitions.find(
    ({ source, guard }) => source === 'sync.syncing.planning' && guard === 'hasWrites',
  );
  expect(body.rates[writing.id]).toBe(3);
  expect(chart.transitions.map(({ id }) => id)).toEqual(expect.arrayContaining(Object.keys(body.rates)));
  await bed.clock.advance(9000);
  expect((await feed({ type })()).body.rates[writing.id], 'a first frame has them').toBeCloseTo(3 / 9);
  await bed.clock.advance(2000);
  expect((await next()).body.rates).toEqual({});
});

test("an actor in a user's parallel machine counts in each of its states", async () => {
  const { bed, cluster, view } = inspected([playerType()]);
  cluster.create(aService('a'));
  await bed.settle();
  const { counts, rows, rates } = await view({ type: 'player', state: 'on.volume' });
  const own = ['', '.on', '.on.track', '.on.track.loading', '.on.volume', '.on.volume.loud'].map((id) => `player${id}`);
  expect(counts).toEqual(Object.fromEntries([...own, 'sync', 'sync.idle'].map((id) => [id, 1])));
  expect(rates).toMatchObject({ 'player.off 0 0': 1 });
  expect(rows).toMatchObject([{ key: 'default/a', unsettledMs: undefined }]);
});

test("an address means a user's own state before the one of that name in sync", async () => {
  const { bed, cluster, view } = inspected([
    defineActor({
      name: 'own',
      subject: serviceKind,
      owns: {},
      machine: () => createMachine({ initial: 'busy', states: { busy: { on: { changed: {} } }, idle: {} } }) as never,
    }),
  ]);
  cluster.create(aService('a'));
  await bed.settle();
  const matching = async (state: string) => (await view({ type: 'own', state })).matching;
  expect(await Promise.all(['busy', 'idle', 'sync.idle', 'crashed'].map(matching))).toEqual([1, 0, 1, 0]);
  bed.runtime.pools.get('own')!.actors.get('default/a')!.fail(new Error('boom'));
  await bed.clock.flush();
  expect(await matching('crashed')).toBe(1);
});

test.each([
  ['replace', 'idle'],
  ['shadow', 'observing'],
] as const)('in %s mode, every region has its counts, its filter and its transitions', async (mode, rest) => {
  const { bed, cluster, feed, view } = inspected(undefined, { mode });
  for (const name of ['db', 'idle', 'web']) cluster.create(aService(name));
  for (const name of ['db-1', 'web-1']) cluster.create(aPod(name));
  await bed.settle();
  cluster.apply(aPod('db-1', { ready: false }));
  await bed.settle();
  const { chart, body } = await feed({ type, state: 'traffic.down' })();
  expect(body.rows).toMatchObject([{ key: 'default/db', state: `traffic.down,source.selecting,sync.${rest}` }]);
  expect(body.counts).toMatchObject({
    'traffic.down': 1,
    'traffic.serving': 1,
    'traffic.empty': 1,
    'source.selecting': 3,
  });
  const fall = chart.transitions.find(({ source, trigger }) => source === 'traffic.serving' && trigger === 'noneReady');
  expect(body.rates[fall.id]).toBe(1);
  expect(await view({ type, state: rest })).toMatchObject({ state: `sync.${rest}`, matching: 3 });
  expect(await view({ type, state: 'syncing.writing' })).toMatchObject({ state: 'sync.syncing.writing', matching: 0 });
});

test('once its subject is leaving, an actor is in none of its own states', async () => {
  const states = createMachine({ id: 'gate', initial: 'open', states: { open: {} } });
  const finalize = () => new Promise(() => {});
  const { bed, cluster, view } = inspected([
    defineActor({ name: 'held', subject: serviceKind, owns: {}, states, finalize, desired: () => ({}) }),
  ]);
  cluster.create(aService('a'));
  await bed.settle();
  expect((await view({ type: 'held' })).counts).toMatchObject({ 'gate.open': 1 });
  cluster.delete('Service', 'default', 'a');
  await bed.clock.advance(1000);
  const { counts, rows } = await view({ type: 'held' });
  expect(Object.keys(counts).sort()).toEqual(['sync', 'sync.syncing', 'sync.syncing.consulting']);
  expect(rows[0].state).toBe('gate.inactive,sync.syncing.consulting');
});

test('the overview has the wiring, the watches and the write rate', async () => {
  const { bed, view } = await fleet(3);
  await bed.clock.advance(2000);
  const { types, kinds, writes, latest } = await view({ view: 'overview' });
  expect(types).toMatchObject([
    { name: type, reads: ['Service', 'Pod', 'Node'], owns: ['EndpointSlice'], actors: 3, writes: true },
  ]);
  expect(kinds[0]).toEqual({ kind: 'Service', objects: 3, phase: 'watching', ageMs: 2000 });
  expect([writes, latest.length]).toEqual([[3, 0], 3]);
});
